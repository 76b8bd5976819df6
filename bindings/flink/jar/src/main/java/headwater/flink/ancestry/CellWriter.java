package headwater.flink.ancestry;

/** Encodes the cells of one stream's records. */
public interface CellWriter {
  /** Returns false if some had to be written as NULL. */
  boolean write(Object record, NodeBuffer out);
}
