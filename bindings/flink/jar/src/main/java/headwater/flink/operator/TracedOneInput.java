package headwater.flink.operator;

import headwater.flink.plan.Subtask;
import headwater.flink.report.Reporter;
import headwater.flink.tracer.Tracer;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.RecordProcessorUtils;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.function.ThrowingConsumer;

/** A traced operator with one input. */
final class TracedOneInput extends TracedOperator
    implements OneInputStreamOperator<Object, Object> {
  private final OneInputStreamOperator<Object, Object> operator;
  private final ThrowingConsumer<StreamRecord<Object>, Exception> processor;

  TracedOneInput(
      OneInputStreamOperator<Object, Object> operator,
      Subtask subtask,
      Tracer tracer,
      Reporter reporter) {
    super(operator, subtask, tracer, reporter);
    this.operator = operator;
    processor = RecordProcessorUtils.getRecordProcessor(operator);
  }

  @Override
  public void processElement(StreamRecord<Object> record) throws Exception {
    tracer.beginRecord(record);
    processor.accept(record);
    tracer.end();
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    operator.processWatermark(mark);
  }

  @Override
  public void processWatermark(WatermarkEvent mark) throws Exception {
    operator.processWatermark(mark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    operator.processWatermarkStatus(status);
  }

  @Override
  public void processLatencyMarker(LatencyMarker marker) throws Exception {
    operator.processLatencyMarker(marker);
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) throws Exception {
    operator.processRecordAttributes(attributes);
  }
}
