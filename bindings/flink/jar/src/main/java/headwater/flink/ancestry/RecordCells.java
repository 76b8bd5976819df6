package headwater.flink.ancestry;

/** The cells of the record in hand, which are encoded as late as is safe. */
public final class RecordCells {
  private final CellWriter writer;
  private final Nodes unreadable;
  // With object reuse, the next operator in a chain may change the record.
  private final NodeBuffer early;
  private Object record;
  private boolean isWhole;

  public RecordCells(CellWriter writer, String operator, boolean mayChange) {
    this.writer = writer;
    this.unreadable = Caveat.UNREADABLE.at(operator);
    this.early = mayChange ? new NodeBuffer() : null;
  }

  void set(Object value) {
    if (early == null) {
      record = value;
    } else {
      early.clear();
      isWhole = writer.write(value, early);
    }
  }

  /** Returns the caveat that the cells need, or null. */
  Nodes appendTo(NodeBuffer out) {
    if (early == null) {
      return writer.write(record, out) ? null : unreadable;
    }
    early.appendTo(out);
    return isWhole ? null : unreadable;
  }
}
