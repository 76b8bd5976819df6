package headwater.flink.ancestry;

/** The record that a source is emitting. */
public final class InputLineage implements Lineage {
  private final int table;
  private final RecordCells cells;
  private int partition;
  private long number;
  private long time;

  public InputLineage(int table, RecordCells cells) {
    this.table = table;
    this.cells = cells;
  }

  public InputLineage set(int newPartition, long newNumber, long newTime, Object record) {
    partition = newPartition;
    number = newNumber;
    time = newTime;
    cells.set(record);
    return this;
  }

  @Override
  public void giveTime(long given) {
    if (time == NO_TIME) {
      time = given;
    }
  }

  @Override
  public void appendTo(NodeBuffer out) {
    int node = out.beginInput(table, time, partition, number);
    Nodes caveat = cells.appendTo(out);
    out.endNode(node, NodeFormat.INPUT, 1);
    if (caveat != null) {
      caveat.appendTo(out);
    }
  }
}
