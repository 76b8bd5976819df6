package headwater.flink.report;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** The batches of one attempt of a sink's subtask, and how far the collector has them. */
final class ResultWriter {
  private static final int VERSION = 1;

  /** Says that the batches up to a number are part of a completed checkpoint. */
  static final class Commit {
    final long through;
    final long checkpoint;
    final boolean isLast;
    final boolean isFinished;

    Commit(long through, long checkpoint, boolean isLast, boolean isFinished) {
      this.through = through;
      this.checkpoint = checkpoint;
      this.isLast = isLast;
      this.isFinished = isFinished;
    }
  }

  final long id;
  final int output;
  final Deque<ResultBatch> unsent = new ArrayDeque<>();
  long lastNumber;
  long confirmed;

  /** The latest that is still to be sent, or null. */
  Commit commit;

  ResultWriter(long id, int output) {
    this.id = id;
    this.output = output;
  }

  byte[] save() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(64 + (int) unsentBytes());
    out.writeInt(VERSION);
    out.writeLong(id);
    out.writeInt(output);
    out.writeLong(lastNumber);
    out.writeLong(confirmed);
    for (ResultBatch batch : unsent) {
      batch.write(out);
    }
    return out.getCopyOfBuffer();
  }

  /** Its checkpoint has completed, so all that it had by then is to be committed, and no more. */
  static ResultWriter restore(byte[] saved, long checkpoint) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(saved);
    if (in.readInt() != VERSION) {
      throw new SuppressRestartsException(
          new IOException("The checkpoint needs a later Headwater than this."));
    }
    ResultWriter writer = new ResultWriter(in.readLong(), in.readInt());
    writer.lastNumber = in.readLong();
    writer.confirmed = in.readLong();
    while (in.available() > 0) {
      writer.unsent.add(ResultBatch.read(in));
    }
    writer.commit = new Commit(writer.lastNumber, checkpoint, true, false);
    return writer;
  }

  long unsentBytes() {
    return unsent.stream().mapToLong(batch -> batch.results.length).sum();
  }
}
