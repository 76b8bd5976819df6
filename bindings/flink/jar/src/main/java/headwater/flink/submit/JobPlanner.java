package headwater.flink.submit;

import headwater.flink.analysis.FunctionAnalysis;
import headwater.flink.analysis.FunctionFacts;
import headwater.flink.ancestry.Caveat;
import headwater.flink.cells.RecordColumns;
import headwater.flink.plan.Names;
import headwater.flink.plan.OperatorKind;
import headwater.flink.plan.OperatorPlan;
import headwater.flink.plan.Settings;
import headwater.flink.plan.StreamPlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;

/** Decides how each of a job's operators is traced, and what its streams are called. */
final class JobPlanner {
  private final StreamGraph graph;
  private final Settings settings;
  private final Map<Integer, Transformation<?>> transformations = new HashMap<>();
  private final Map<StreamNode, KnownOperator> known = new HashMap<>();

  JobPlanner(StreamGraph graph, Collection<Transformation<?>> all, Settings settings) {
    this.graph = graph;
    this.settings = settings;
    all.forEach(transformation -> transformations.put(transformation.getId(), transformation));
  }

  /** In the order in which the job made them. */
  Map<StreamNode, OperatorPlan> plan() {
    List<StreamNode> nodes = new ArrayList<>(graph.getStreamNodes());
    nodes.sort(Comparator.comparing(StreamNode::getId));
    nodes.forEach(node -> known.put(node, new KnownOperator(node, graph)));

    // Sources and sinks choose first, as theirs are the names that people ask about.
    Names names = new Names("_caveat");
    Map<StreamNode, String> named = new HashMap<>();
    for (OperatorKind first : Arrays.asList(OperatorKind.SOURCE, OperatorKind.SINK, null)) {
      for (StreamNode node : nodes) {
        if (!named.containsKey(node) && (first == null || kindOf(node) == first)) {
          named.put(node, names.ofOperator(node.getOperatorName()));
        }
      }
    }
    Map<StreamNode, OperatorPlan> plans = new LinkedHashMap<>();
    nodes.forEach(node -> plans.put(node, planOf(node, named.get(node))));
    return plans;
  }

  /** What follows a sink, such as its committer, passes no rows. */
  private OperatorKind kindOf(StreamNode node) {
    return isDownstreamOf(node, KnownOperator::isSink)
        ? OperatorKind.STATELESS
        : known.get(node).kind;
  }

  private OperatorPlan planOf(StreamNode node, String name) {
    KnownOperator operator = known.get(node);
    OperatorKind kind = kindOf(node);
    boolean isExamined =
        kind == operator.kind
            && kind != OperatorKind.SOURCE
            && kind != OperatorKind.SINK
            && kind != OperatorKind.OPAQUE
            && !kind.assignsTimestamps();
    FunctionFacts facts =
        isExamined
            ? FunctionAnalysis.of(operator.instance, settings.trustedFunctions)
            : new FunctionFacts();
    if (kind == OperatorKind.STATELESS
        && (facts.usesState || facts.declaresAncestry || facts.caveat != null)) {
      kind = OperatorKind.FUNCTION;
    }
    OperatorPlan plan = new OperatorPlan(kind, name);
    plan.facts = facts;
    plan.caveat = kind == OperatorKind.OPAQUE ? Caveat.OPAQUE : facts.caveat;
    if (plan.caveat == null
        && (facts.usesState || facts.declaresAncestry)
        && kind != OperatorKind.FUNCTION
        && kind != OperatorKind.WINDOW) {
      plan.caveat = Caveat.UNTRACED_STATE;
    }
    plan.readsOneKafkaTopic = operator.readsOneKafkaTopic();
    plan.mayFinishApart = node.getParallelism() != 1 && mayFinishApart(node);

    Transformation<?> transformation = transformations.get(node.getId());
    if (kind == OperatorKind.SOURCE) {
      addStream(plan, StreamPlan.Kind.TABLE, transformation.getOutputType(), false);
    } else if (kind == OperatorKind.SINK) {
      addStream(
          plan,
          StreamPlan.Kind.OUTPUT,
          transformation.getInputs().get(0).getOutputType(),
          isDownstreamOf(node, KnownOperator::revises));
    } else if (kind == OperatorKind.FUNCTION
        ? facts.usesState
        : kind == operator.kind && operator.makesSteps()) {
      addStream(plan, StreamPlan.Kind.VIEW, transformation.getOutputType(), operator.revises());
    }
    return plan;
  }

  private static void addStream(
      OperatorPlan plan, StreamPlan.Kind kind, TypeInformation<?> type, boolean mayRevise) {
    plan.recordType = type;
    plan.showsChange = mayRevise && RecordColumns.hasChanges(type);
    plan.stream = new StreamPlan(kind, plan.name, plan.columns());
  }

  private boolean isDownstreamOf(StreamNode node, Predicate<KnownOperator> test) {
    return upstreamOf(node, edge -> true).stream()
        .anyMatch(other -> other != node && test.test(known.get(other)));
  }

  /** A subtask that every one upstream sends to finishes with the last of them. */
  private boolean mayFinishApart(StreamNode node) {
    return upstreamOf(node, edge -> edge.getPartitioner().isPointwise()).stream()
        .anyMatch(other -> other.getInEdges().isEmpty() && known.get(other).mayEnd());
  }

  /** The node itself, and all that reach it along such edges. */
  private Set<StreamNode> upstreamOf(StreamNode node, Predicate<StreamEdge> follows) {
    Set<StreamNode> found = new HashSet<>(List.of(node));
    for (Deque<StreamNode> open = new ArrayDeque<>(found); !open.isEmpty(); ) {
      open.remove().getInEdges().stream()
          .filter(follows)
          .map(graph::getSourceVertex)
          .filter(found::add)
          .forEach(open::add);
    }
    return found;
  }
}
