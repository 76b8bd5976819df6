package headwater.flink.cells;

import headwater.flink.ancestry.CellWriter;
import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.util.Internals;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The columns that the records of a Flink type give. */
public final class RecordColumns implements CellWriter {
  private static final Logger LOG = LoggerFactory.getLogger(RecordColumns.class);
  // A feed takes 1,000 columns, of which Headwater adds up to two, and 16 MiB in a row.
  private static final int MOST_COLUMNS = 998;
  private static final int MOST_BYTES = 15 << 20;

  private final Column[] columns;
  private final PrimitiveFields[] primitives;
  private final String stream;
  private boolean hasWarned;

  /** With `showsChange`, a last column says whether a row is inserted, updated or deleted. */
  public RecordColumns(TypeInformation<?> type, boolean showsChange, String stream) {
    List<Column> all = new ArrayList<>(columnsOf(type));
    if (all.isEmpty() || all.size() > MOST_COLUMNS) {
      all = new ArrayList<>(List.of(new Column("value", CellType.TEXT, record -> record)));
    }
    if (showsChange) {
      all.add(new Column("_change", CellType.TEXT, record -> changeOf(record).shortString()));
    }
    this.columns = all.toArray(new Column[0]);
    this.primitives = PrimitiveFields.runsOf(all);
    this.stream = stream;
  }

  public List<Column> list() {
    return List.of(columns);
  }

  /** Whether records of this type say what kind of change they are. */
  public static boolean hasChanges(TypeInformation<?> type) {
    return type.getTypeClass() == Row.class || isRowData(type);
  }

  public static RowKind changeOf(Object record) {
    return record instanceof Row ? ((Row) record).getKind() : TableColumns.changeOf(record);
  }

  // By name, so that a job without Flink's table classes does not load them.
  private static boolean isRowData(TypeInformation<?> type) {
    return type.getTypeClass().getName().equals("org.apache.flink.table.data.RowData");
  }

  private static List<Column> columnsOf(TypeInformation<?> type) {
    if (type instanceof PojoTypeInfo) {
      PojoTypeInfo<?> pojo = (PojoTypeInfo<?>) type;
      return Internals.fieldsOf(type.getTypeClass()).stream()
          .filter(field -> pojo.getFieldIndex(field.getName()) >= 0 && field.trySetAccessible())
          .map(Column::new)
          .collect(Collectors.toList());
    }
    if (type instanceof TupleTypeInfo || type instanceof RowTypeInfo) {
      CompositeType<?> composite = (CompositeType<?>) type;
      List<Column> columns = new ArrayList<>();
      for (String name : composite.getFieldNames()) {
        columns.add(
            fieldAt(columns.size(), name, composite.getTypeAt(columns.size()).getTypeClass()));
      }
      return columns;
    }
    if (hasChanges(type) && Internals.isA(type.getClass(), "DataTypeQueryable")) {
      return isRowData(type) ? TableColumns.ofRowData(type) : TableColumns.ofRow(type);
    }
    return List.of(new Column("value", CellType.of(type.getTypeClass()), record -> record));
  }

  /** A field of a tuple or a Row. */
  static Column fieldAt(int index, String name, Class<?> type) {
    return new Column(
        name,
        CellType.of(type),
        record -> {
          if (record instanceof Tuple) {
            return ((Tuple) record).getField(index);
          }
          Row row = (Row) record;
          return row.getFieldNames(false) == null ? row.getField(index) : row.getField(name);
        });
  }

  @Override
  public boolean write(Object record, NodeBuffer out) {
    if (record == null) {
      return true;
    }
    int nulls = out.position();
    out.putZeros((columns.length + 7) / 8);
    boolean isWhole = true;
    int next = 0;
    while (next < columns.length) {
      PrimitiveFields run = primitives[next];
      if (run != null && run.write(record, out)) {
        next += run.count;
      } else {
        isWhole &= writeCell(next++, record, nulls, out);
      }
    }
    return isWhole;
  }

  /** `nulls` is where the row starts. Returns false if the cell had to be written as NULL. */
  private boolean writeCell(int index, Object record, int nulls, NodeBuffer out) {
    int start = out.position();
    try {
      if (!columns[index].write(record, out)) {
        out.setBit(nulls, index);
      } else if (out.position() - nulls > MOST_BYTES) {
        throw new IllegalArgumentException("it takes the row past 15 MiB");
      }
      return true;
    } catch (RuntimeException | StackOverflowError e) {
      // A job's own toString may do anything, and must not fail the job because we called it.
      out.rewind(start);
      out.setBit(nulls, index);
      warn(columns[index], e);
      return false;
    }
  }

  private void warn(Column column, Throwable cause) {
    if (!hasWarned) {
      LOG.warn(
          "Headwater cannot read {} of a record of {}, and keeps it as NULL",
          column.name,
          stream,
          cause);
    }
    hasWarned = true;
  }
}
