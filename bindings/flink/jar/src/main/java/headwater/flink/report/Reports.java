package headwater.flink.report;

import headwater.flink.plan.JobPlan;
import headwater.flink.plan.StreamPlan;
import headwater.flink.plan.Subtask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.capnproto.ArrayOutputStream;
import org.capnproto.MessageBuilder;
import org.capnproto.Serialize;
import org.capnproto.StructList;

/** Encodes one subtask's reports, and reads the replies. The offsets are those of report.capnp. */
final class Reports {
  private static final Struct.Layout REPORT = new Struct.Layout(24, 1);
  private static final Struct.Layout HELLO = new Struct.Layout(16, 4);
  private static final Struct.Layout STREAM = new Struct.Layout(8, 2);
  private static final Struct.Layout COLUMN = new Struct.Layout(8, 1);
  private static final Struct.Layout BATCH = new Struct.Layout(56, 1);
  private static final Struct.Layout COMMIT = new Struct.Layout(40, 0);
  private static final Struct.Layout HELD = new Struct.Layout(16, 1);
  private static final Struct.Layout REPLY = new Struct.Layout(8, 1);

  /** In the order of the union. */
  private enum Kind {
    HEARTBEAT,
    HELLO,
    BATCH,
    COMMIT,
    HELD
  }

  /** The collector's answer. */
  static final class Reply {
    final boolean isStored;
    final boolean needsHello;
    final String reason;

    Reply(byte[] bytes) throws IOException {
      Struct.Layout.Reader reply = Serialize.read(ByteBuffer.wrap(bytes)).getRoot(REPLY);
      isStored = reply.uint16(0) == 0;
      needsHello = reply.uint16(0) == 1;
      reason = reply.text(0);
    }
  }

  private final Subtask subtask;

  Reports(Subtask subtask) {
    this.subtask = subtask;
  }

  byte[] heartbeat() {
    return encode(Kind.HEARTBEAT, report -> {});
  }

  byte[] hello() {
    JobPlan job = subtask.job;
    return encode(
        Kind.HELLO,
        report -> {
          Struct hello =
              report
                  .struct(0, HELLO)
                  .int64(0, subtask.restoredCheckpoint)
                  .bool(64, job.hasCheckpoints())
                  .bool(65, job.isAligned)
                  .text(0, subtask.jobName)
                  .uint32s(2, job.reportingOperators)
                  .uint32s(3, job.sinks);
          StructList.Builder<Struct> streams = hello.structs(1, STREAM, job.streams.size());
          for (int i = 0; i < job.streams.size(); i++) {
            describe(job.streams.get(i), streams.get(i));
          }
        });
  }

  private static void describe(StreamPlan stream, Struct into) {
    into.uint32(0, stream.id).uint8(4, stream.kind.ordinal() + 1).text(0, stream.name);
    StructList.Builder<Struct> columns = into.structs(1, COLUMN, stream.columnNames.size());
    for (int i = 0; i < stream.columnNames.size(); i++) {
      columns
          .get(i)
          .uint8(0, stream.columnTypes.get(i).number())
          .text(0, stream.columnNames.get(i));
    }
  }

  byte[] batch(ResultWriter writer, ResultBatch batch) {
    return encode(
        Kind.BATCH,
        report ->
            report
                .struct(0, BATCH)
                .int64(0, writer.id)
                .int64(8, batch.number)
                .int64(16, batch.round)
                .int64(24, batch.clock)
                .uint32(32, writer.output)
                .int64(40, batch.lostFrom)
                .int64(48, batch.lostTo)
                .data(0, batch.results));
  }

  byte[] commit(ResultWriter writer, ResultWriter.Commit commit) {
    return encode(
        Kind.COMMIT,
        report ->
            report
                .struct(0, COMMIT)
                .int64(0, writer.id)
                .int64(8, commit.through)
                .int64(16, writer.confirmed)
                .int64(24, commit.checkpoint)
                .uint32(32, writer.output)
                .bool(288, commit.isLast)
                .bool(289, commit.isFinished));
  }

  byte[] held(long round, byte[] words, boolean isFinished) {
    return encode(
        Kind.HELD,
        report -> report.struct(0, HELD).int64(0, round).bool(64, isFinished).data(0, words));
  }

  private byte[] encode(Kind kind, Consumer<Struct> body) {
    MessageBuilder message = new MessageBuilder(32);
    body.accept(
        message
            .initRoot(REPORT)
            .uint16(0, 1)
            .uint16(2, kind.ordinal())
            .uint32(4, subtask.plan.id())
            .int64(8, subtask.job.submission)
            .uint32(16, subtask.index)
            .uint32(20, subtask.parallelism));
    ByteBuffer bytes =
        ByteBuffer.allocate((int) Serialize.computeSerializedSizeInWords(message) * 8);
    try {
      Serialize.write(new ArrayOutputStream(bytes), message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.array();
  }
}
