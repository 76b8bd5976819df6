package headwater.flink.submit;

import headwater.flink.analysis.UserCode;
import headwater.flink.plan.OperatorKind;
import headwater.flink.plan.OperatorPlan;
import headwater.flink.util.Internals;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** Recognises Flink's own operators, by name, as their packages differ between its versions. */
final class KnownOperator {
  private static final Map<String, OperatorKind> KINDS = new HashMap<>();

  static {
    add(OperatorKind.SOURCE, "ContinuousFileReaderOperator");
    add(OperatorKind.SINK, "SinkWriterOperator StreamingFileWriter CompactFileWriter");
    add(OperatorKind.TIMESTAMPS, "TimestampsAndWatermarksOperator");
    add(OperatorKind.TABLE_TIMESTAMPS, "WatermarkAssignerOperator");
    add(
        OperatorKind.STATELESS,
        "StreamMap StreamFilter StreamFlatMap StreamProject ProcessOperator CoStreamMap"
            + " CoStreamFlatMap CoProcessOperator StreamExecCalc StreamExecCorrelate"
            + " StreamExecExpand SourceConversion SinkConversion InputConversionOperator"
            + " OutputConversionOperator StreamRecordTimestampInserter ConstraintEnforcer"
            + " RowKindSetter AlignedWindowTableFunctionOperator ProcTimeMiniBatchAssignerOperator"
            + " RowTimeMiniBatchAssginerOperator");
    add(
        OperatorKind.FUNCTION,
        "KeyedProcessOperator LegacyKeyedProcessOperator KeyedCoProcessOperator"
            + " LegacyKeyedCoProcessOperator CoBroadcastWithKeyedOperator"
            + " CoBroadcastWithNonKeyedOperator");
    add(OperatorKind.WINDOW, "WindowOperator EvictingWindowOperator");
    add(OperatorKind.REDUCE, "StreamGroupedReduceOperator");
    add(OperatorKind.INTERVAL_JOIN, "IntervalJoinOperator");
    add(OperatorKind.PATTERN, "CepOperator");
    add(OperatorKind.ASYNC, "AsyncWaitOperator");
    add(
        OperatorKind.TABLE_AGGREGATE,
        "GroupAggFunction AggregateWindowOperator LocalSlicingWindowAggOperator"
            + " WindowAggProcessor");
    add(
        OperatorKind.TABLE_ROWS,
        "StreamingJoinOperator WindowJoinOperator InnerJoinOperator LeftOuterJoinOperator"
            + " RightOuterJoinOperator FullOuterJoinOperator RowTimeIntervalJoin"
            + " ProcTimeIntervalJoin TemporalRowTimeJoinOperator TemporalProcessTimeJoinOperator"
            + " RowTimeSortOperator RowTimeDeduplicateFunction"
            + " RowTimeDeduplicateKeepFirstRowFunction ProcTimeDeduplicateKeepFirstRowFunction"
            + " ProcTimeDeduplicateKeepLastRowFunction WindowDeduplicateProcessor"
            + " WindowRankProcessor AppendOnlyFirstNFunction RetractableTopNFunction");
    add(OperatorKind.TABLE_RANK, "AppendOnlyTopNFunction FastTop1Function UpdatableTopNFunction");
  }

  final OperatorKind kind;

  /** The operator, or its factory if that makes it later. */
  final Object instance;

  private final String name;
  private final String description;

  KnownOperator(StreamNode node, StreamGraph graph) {
    StreamOperatorFactory<?> factory = node.getOperatorFactory();
    instance =
        factory instanceof SimpleOperatorFactory
            ? ((SimpleOperatorFactory<?>) factory).getOperator()
            : factory;
    description = node.getOperatorDescription();
    Class<?> type = factory.getStreamOperatorClass(Thread.currentThread().getContextClassLoader());
    name = nameOf(type);
    if (node.getInEdges().isEmpty()) {
      kind = OperatorKind.SOURCE;
    } else if (!OperatorPlan.canWrap(type)) {
      kind = OperatorKind.OPAQUE;
    } else if (graph.getSinkIDs().contains(node.getId())) {
      kind = OperatorKind.SINK;
    } else {
      kind = classify(type);
    }
  }

  private static void add(OperatorKind kind, String names) {
    Stream.of(names.split(" ")).forEach(each -> KINDS.put(each, kind));
  }

  private OperatorKind classify(Class<?> type) {
    boolean isGenerated = Internals.isA(instance.getClass(), "CodeGenOperatorFactory");
    if (!isGenerated && !UserCode.isLibrary(type.getName())) {
      return type.isInstance(instance) ? OperatorKind.FUNCTION : OperatorKind.OPAQUE;
    }
    // A semi-join's row does not show which row of the other side let it pass.
    if (description.contains("LeftSemiJoin") || !isGenerated && !isOurs(type)) {
      return OperatorKind.OPAQUE;
    }
    return KINDS.getOrDefault(name, OperatorKind.OPAQUE);
  }

  /**
   * False for a copy of a Flink library in the job's own jar, which this jar's classes cannot use.
   */
  private static boolean isOurs(Class<?> type) {
    try {
      return Class.forName(type.getName(), false, KnownOperator.class.getClassLoader()) == type;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  /** For Flink SQL's general operators, the name of what they run. */
  private String nameOf(Class<?> type) {
    Optional<Object> processor = Internals.find(instance, "windowProcessor");
    if (processor.isPresent()) {
      String inner = processor.get().getClass().getSimpleName();
      return inner.substring(inner.indexOf("Window"));
    }
    Class<?> function = Internals.find(instance, "userFunction").map(Object::getClass).orElse(null);
    boolean isKeyed =
        type.getSimpleName().startsWith("Keyed") && type.getSimpleName().contains("Process");
    if (isKeyed && function != null && function.getName().startsWith("org.apache.flink.table.")) {
      return function.getSimpleName();
    }
    return type.getSimpleName().replaceFirst("\\$\\d+$", "");
  }

  boolean isSink() {
    return kind == OperatorKind.SINK;
  }

  /** Whether its records show in explanations, as those of windows and joins do. */
  boolean makesSteps() {
    switch (kind) {
      case WINDOW:
      case REDUCE:
      case INTERVAL_JOIN:
      case PATTERN:
        return true;
      case TABLE_AGGREGATE:
        return !name.startsWith("Local");
      case TABLE_ROWS:
        return name.contains("Join");
      default:
        return false;
    }
  }

  /** Whether it may update or take back a row that it has emitted. */
  boolean revises() {
    return name.equals("StreamingJoinOperator") && !description.contains("InnerJoin")
        || name.matches("(MiniBatch\\w*)?GroupAggFunction|\\w+TopNFunction|FastTop1Function")
        || name.matches(
            "RowTimeDeduplicateFunction|\\w+KeepLastRowFunction|StreamingSemiAntiJoinOperator");
  }

  boolean mayEnd() {
    return !(instance instanceof SourceOperatorFactory)
        || ((SourceOperatorFactory<?>) instance).getBoundedness() == Boundedness.BOUNDED;
  }

  /** With several topics, a partition and an offset would not tell messages apart. */
  boolean readsOneKafkaTopic() {
    Optional<Object> subscriber =
        Internals.find(instance, "source")
            .filter(source -> Internals.isA(source.getClass(), "KafkaSource"))
            .flatMap(source -> Internals.find(source, "subscriber"));
    Optional<Object> topics = subscriber.flatMap(each -> Internals.find(each, "topics"));
    Optional<Object> partitions =
        subscriber.flatMap(each -> Internals.find(each, "subscribedPartitions"));
    Stream<?> names =
        Stream.concat(
            topics.stream().flatMap(all -> ((Collection<?>) all).stream()),
            partitions.stream()
                .flatMap(all -> ((Collection<?>) all).stream())
                .map(each -> Internals.get(each, "topic")));
    return names.distinct().count() == 1;
  }
}
