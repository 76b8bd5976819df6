package headwater.flink.report;

import headwater.flink.ancestry.Lineage;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Some results of a sink, or the place of some that were dropped. */
final class ResultBatch {
  long number;
  long round;
  long clock = System.currentTimeMillis();

  /** Empty if they were dropped. */
  byte[] results = {};

  long lostFrom = Long.MAX_VALUE;
  long lostTo = Long.MIN_VALUE;

  boolean isLost() {
    return results.length == 0;
  }

  /** A result without a timestamp leaves both bounds unknown. */
  void addLost(long from, long to) {
    lostFrom = Math.min(lostFrom, from);
    lostTo = lostFrom == Lineage.NO_TIME ? Lineage.NO_TIME : Math.max(lostTo, to);
  }

  void write(DataOutputView out) throws IOException {
    for (long word : new long[] {number, round, clock, lostFrom, lostTo}) {
      out.writeLong(word);
    }
    BytePrimitiveArraySerializer.INSTANCE.serialize(results, out);
  }

  static ResultBatch read(DataInputView in) throws IOException {
    ResultBatch batch = new ResultBatch();
    batch.number = in.readLong();
    batch.round = in.readLong();
    batch.clock = in.readLong();
    batch.lostFrom = in.readLong();
    batch.lostTo = in.readLong();
    batch.results = BytePrimitiveArraySerializer.INSTANCE.deserialize(in);
    return batch;
  }
}
