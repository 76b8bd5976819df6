package headwater.flink.operator;

import headwater.flink.ancestry.Lineage;
import headwater.flink.ancestry.TaskContext;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;

/** An operator's output, which sets the task's current ancestry while each record is passed on. */
final class TracedOutput<T> implements Output<StreamRecord<T>> {
  /** Gives the ancestry of a record that is being emitted. */
  interface Explainer {
    Lineage explain(StreamRecord<?> record, boolean isSideOutput);
  }

  private final Output<StreamRecord<T>> output;
  private final TaskContext task;
  private final Explainer explainer;

  TracedOutput(Output<StreamRecord<T>> output, TaskContext task, Explainer explainer) {
    this.output = output;
    this.task = task;
    this.explainer = explainer;
  }

  @Override
  public void collect(StreamRecord<T> record) {
    Lineage outer = task.current;
    task.current = explainer.explain(record, false);
    try {
      output.collect(record);
    } finally {
      task.current = outer;
    }
  }

  @Override
  public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
    Lineage outer = task.current;
    task.current = explainer.explain(record, true);
    try {
      output.collect(tag, record);
    } finally {
      task.current = outer;
    }
  }

  @Override
  public void emitWatermark(Watermark mark) {
    output.emitWatermark(mark);
  }

  @Override
  public void emitWatermark(WatermarkEvent mark) {
    output.emitWatermark(mark);
  }

  @Override
  public void emitWatermarkStatus(WatermarkStatus status) {
    output.emitWatermarkStatus(status);
  }

  @Override
  public void emitLatencyMarker(LatencyMarker marker) {
    output.emitLatencyMarker(marker);
  }

  @Override
  public void emitRecordAttributes(RecordAttributes attributes) {
    output.emitRecordAttributes(attributes);
  }

  @Override
  public void close() {
    output.close();
  }
}
