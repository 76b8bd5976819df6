package headwater.flink.operator;

import headwater.flink.plan.Subtask;
import headwater.flink.report.Reporter;
import headwater.flink.tracer.Tracer;
import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.io.RecordProcessorUtils;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.function.ThrowingConsumer;

/** A traced operator with two inputs. */
final class TracedTwoInputs extends TracedOperator
    implements TwoInputStreamOperator<Object, Object, Object> {
  private final TwoInputStreamOperator<Object, Object, Object> operator;
  private final ThrowingConsumer<StreamRecord<Object>, Exception> processor1;
  private final ThrowingConsumer<StreamRecord<Object>, Exception> processor2;

  TracedTwoInputs(
      TwoInputStreamOperator<Object, Object, Object> operator,
      Subtask subtask,
      Tracer tracer,
      Reporter reporter) {
    super(operator, subtask, tracer, reporter);
    this.operator = operator;
    processor1 = RecordProcessorUtils.getRecordProcessor1(operator);
    processor2 = RecordProcessorUtils.getRecordProcessor2(operator);
  }

  @Override
  public void processElement1(StreamRecord<Object> record) throws Exception {
    tracer.beginRecord(record);
    processor1.accept(record);
    tracer.end();
  }

  @Override
  public void processWatermark1(Watermark mark) throws Exception {
    operator.processWatermark1(mark);
  }

  @Override
  public void processWatermark1(WatermarkEvent mark) throws Exception {
    operator.processWatermark1(mark);
  }

  @Override
  public void processWatermarkStatus1(WatermarkStatus status) throws Exception {
    operator.processWatermarkStatus1(status);
  }

  @Override
  public void processLatencyMarker1(LatencyMarker marker) throws Exception {
    operator.processLatencyMarker1(marker);
  }

  @Override
  public void processRecordAttributes1(RecordAttributes attributes) throws Exception {
    operator.processRecordAttributes1(attributes);
  }

  @Override
  public void processElement2(StreamRecord<Object> record) throws Exception {
    tracer.beginRecord(record);
    processor2.accept(record);
    tracer.end();
  }

  @Override
  public void processWatermark2(Watermark mark) throws Exception {
    operator.processWatermark2(mark);
  }

  @Override
  public void processWatermark2(WatermarkEvent mark) throws Exception {
    operator.processWatermark2(mark);
  }

  @Override
  public void processWatermarkStatus2(WatermarkStatus status) throws Exception {
    operator.processWatermarkStatus2(status);
  }

  @Override
  public void processLatencyMarker2(LatencyMarker marker) throws Exception {
    operator.processLatencyMarker2(marker);
  }

  @Override
  public void processRecordAttributes2(RecordAttributes attributes) throws Exception {
    operator.processRecordAttributes2(attributes);
  }
}
