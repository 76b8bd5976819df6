package headwater.flink.plan;

import headwater.flink.cells.CellType;
import headwater.flink.cells.Column;
import headwater.flink.cells.RecordColumns;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** A table, view or output of the feed. */
public final class StreamPlan implements Serializable {
  private static final long serialVersionUID = 1;

  /** In the order of their numbers in headwater.h, which start at 1. */
  public enum Kind {
    TABLE,
    VIEW,
    OUTPUT
  }

  /** A hash of the rest, so that ancestry in state keeps its meaning when the job is changed. */
  public final int id;

  public final Kind kind;
  public final String name;
  public final List<String> columnNames = new ArrayList<>();
  public final List<CellType> columnTypes = new ArrayList<>();

  public StreamPlan(Kind kind, String name, RecordColumns columns) {
    this.kind = kind;
    this.name = name;
    Names names = new Names("_time", "_ancestry");
    for (Column column : columns.list()) {
      columnNames.add(names.ofColumn(column.name));
      columnTypes.add(column.type);
    }
    id = Names.hash(kind + " " + name + columnNames + columnTypes);
  }
}
