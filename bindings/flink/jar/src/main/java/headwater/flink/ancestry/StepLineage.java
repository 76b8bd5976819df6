package headwater.flink.ancestry;

import java.util.concurrent.ThreadLocalRandom;

/** The record that an operator is emitting, as a step or a result. */
public final class StepLineage implements Lineage {
  private final int stream;
  private final RecordCells cells;
  // Ids only tell apart the steps of one explanation, so a random start keeps them distinct.
  private long id = ThreadLocalRandom.current().nextLong();
  private long time;
  private Lineage parents;

  public StepLineage(int stream, RecordCells cells) {
    this.stream = stream;
    this.cells = cells;
  }

  public StepLineage set(long newTime, Object record, Lineage newParents) {
    id++;
    time = newTime;
    parents = newParents;
    cells.set(record);
    return this;
  }

  @Override
  public void appendTo(NodeBuffer out) {
    int node = out.beginNode();
    int before = out.weight();
    out.putInt(0);
    out.putInt(stream);
    out.putLong(time);
    out.putLong(id);
    out.putInt(0);
    Nodes caveat = cells.appendTo(out);
    out.setInt(node + NodeFormat.STEP_CELLS_SIZE, out.position() - node - NodeFormat.STEP_CELLS);
    parents.appendTo(out);
    if (caveat != null) {
      caveat.appendTo(out);
    }
    out.setInt(node + NodeFormat.BODY, out.weight() - before);
    out.endNode(node, NodeFormat.STEP, 0);
  }
}
