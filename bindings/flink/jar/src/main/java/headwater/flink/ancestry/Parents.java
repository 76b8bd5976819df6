package headwater.flink.ancestry;

import java.util.ArrayList;
import java.util.List;

/** The several lineages behind the record that an operator is emitting, within a cap. */
public final class Parents implements Lineage {
  private final Cap cap;
  private final List<Lineage> parts = new ArrayList<>();

  public Parents(Cap cap) {
    this.cap = cap;
  }

  public Parents clear() {
    parts.clear();
    return this;
  }

  /** Null adds nothing. */
  public Parents add(Lineage part) {
    if (part != null) {
      parts.add(part);
    }
    return this;
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  @Override
  public void giveTime(long time) {
    parts.forEach(part -> part.giveTime(time));
  }

  @Override
  public void appendTo(NodeBuffer out) {
    int position = out.position();
    int weight = out.weight();
    for (int i = 0; i < parts.size(); i++) {
      parts.get(i).appendTo(out);
    }
    if (cap.isExceeded(out.weight() - weight, out.position() - position)) {
      // Often the same inputs came by several ways, and all fit once those are taken together.
      Nodes distinct = Nodes.union(List.of(out.cut(position, weight), Nodes.NONE));
      if (cap.isExceededBy(distinct)) {
        cap.appendLatest(distinct, out);
      } else {
        distinct.appendTo(out);
      }
    }
  }
}
