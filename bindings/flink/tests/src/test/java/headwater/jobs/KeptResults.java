package headwater.jobs;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;

/** A sink that keeps the job's own results in its state, and hands them over at the end. */
final class KeptResults<T> extends OldSink<T> implements CheckpointedFunction {
  private static final Map<String, List<String>> FINISHED = new ConcurrentHashMap<>();

  private final String name;
  private final List<String> results = new ArrayList<>();
  private transient ListState<String> saved;

  private KeptResults(String name) {
    this.name = name;
  }

  static <T> void of(DataStream<T> stream, String name) {
    stream.addSink(new KeptResults<T>(name)).name(name);
  }

  /** Sorted, by sink. */
  static Map<String, List<String>> take() {
    Map<String, List<String>> all = new TreeMap<>();
    FINISHED.forEach(
        (name, results) ->
            all.computeIfAbsent(name.split("#")[0], key -> new ArrayList<>()).addAll(results));
    all.values().forEach(Collections::sort);
    FINISHED.clear();
    return all;
  }

  static String text(String change, String key, String amount, String inputs) {
    return change + " " + key + " " + amount + " " + new TreeSet<>(List.of(inputs.split(",")));
  }

  @Override
  public void invoke(T record, Context context) {
    if (record instanceof Row row) {
      results.add(
          text(
              row.getKind().shortString(),
              "" + row.getField("key"),
              "" + row.getField("amount"),
              row.getFieldAs("inputs")));
    } else if (record instanceof Event event) {
      results.add(text("+I", "" + event.key, "" + event.amount, event.inputs));
    }
  }

  @Override
  public void finish() {
    FINISHED.put(name + "#" + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), results);
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    saved.update(results);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    saved =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("results", String.class));
    saved.get().forEach(results::add);
  }
}
