package headwater.flink.cells;

import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ArrayNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalSerializers;
import org.apache.flink.table.runtime.typeutils.RawValueDataSerializer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.DataTypeQueryable;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.RowKind;

/** The columns of Flink SQL's rows. Nested rows, arrays and maps become JSON text. */
final class TableColumns {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private TableColumns() {}

  static RowKind changeOf(Object record) {
    return ((RowData) record).getRowKind();
  }

  static List<Column> ofRow(TypeInformation<?> type) {
    DataType row = ((DataTypeQueryable) type).getDataType();
    List<Column> columns = new ArrayList<>();
    for (String name : DataType.getFieldNames(row)) {
      int index = columns.size();
      columns.add(
          RecordColumns.fieldAt(index, name, row.getChildren().get(index).getConversionClass()));
    }
    return columns;
  }

  static List<Column> ofRowData(TypeInformation<?> type) {
    LogicalType row = ((DataTypeQueryable) type).getDataType().getLogicalType();
    List<Column> columns = new ArrayList<>();
    for (String name : LogicalTypeChecks.getFieldNames(row)) {
      LogicalType field = row.getChildren().get(columns.size());
      Function<Object, Object> getter = getter(field, columns.size());
      columns.add(new Column(name, cellType(field), getter));
    }
    return columns;
  }

  private static CellType cellType(LogicalType type) {
    switch (type.getTypeRoot()) {
      case BOOLEAN:
        return CellType.BOOLEAN;
      case TINYINT:
      case SMALLINT:
      case INTEGER:
      case BIGINT:
        return CellType.BIGINT;
      case FLOAT:
      case DOUBLE:
        return CellType.DOUBLE;
      case BINARY:
      case VARBINARY:
        return CellType.BYTEA;
      case TIMESTAMP_WITHOUT_TIME_ZONE:
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        return CellType.TIMESTAMP;
      default:
        return CellType.TEXT;
    }
  }

  private static Function<Object, Object> getter(LogicalType type, int index) {
    RowData.FieldGetter field = RowData.createFieldGetter(type.copy(true), index);
    UnaryOperator<Object> plain = plain(type);
    return row -> plain.apply(field.getFieldOrNull((RowData) row));
  }

  /** From Flink's internal form of a value to an ordinary Java one. */
  private static UnaryOperator<Object> plain(LogicalType type) {
    UnaryOperator<Object> convert = converter(type);
    return value -> value == null ? null : convert.apply(value);
  }

  private static UnaryOperator<Object> converter(LogicalType type) {
    switch (type.getTypeRoot()) {
      case CHAR:
      case VARCHAR:
        return Object::toString;
      case DECIMAL:
        return value -> ((DecimalData) value).toBigDecimal();
      case DATE:
        return value -> LocalDate.ofEpochDay((Integer) value);
      case TIME_WITHOUT_TIME_ZONE:
        return value -> LocalTime.ofNanoOfDay((Integer) value * 1_000_000L);
      case TIMESTAMP_WITHOUT_TIME_ZONE:
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        return value -> ((TimestampData) value).toInstant();
      case ROW:
      case STRUCTURED_TYPE:
        return rowConverter(type);
      case ARRAY:
        return arrayConverter(((ArrayType) type).getElementType());
      case MAP:
        return mapConverter(((MapType) type).getKeyType(), ((MapType) type).getValueType());
      case MULTISET:
        return mapConverter(type.getChildren().get(0), new IntType());
      case RAW:
        return rawConverter(type);
      default:
        return value -> value;
    }
  }

  private static UnaryOperator<Object> rowConverter(LogicalType type) {
    Map<String, Function<Object, Object>> fields = new LinkedHashMap<>();
    for (String name : LogicalTypeChecks.getFieldNames(type)) {
      fields.put(name, getter(type.getChildren().get(fields.size()), fields.size()));
    }
    return row -> {
      ObjectNode object = JSON.objectNode();
      fields.forEach((name, getter) -> object.set(name, json(getter.apply(row))));
      return object;
    };
  }

  private static UnaryOperator<Object> arrayConverter(LogicalType element) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element.copy(true));
    UnaryOperator<Object> plain = plain(element);
    return value -> {
      ArrayData data = (ArrayData) value;
      ArrayNode array = JSON.arrayNode();
      for (int i = 0; i < data.size(); i++) {
        array.add(json(plain.apply(getter.getElementOrNull(data, i))));
      }
      return array;
    };
  }

  private static UnaryOperator<Object> mapConverter(LogicalType key, LogicalType item) {
    UnaryOperator<Object> toKeys = arrayConverter(key);
    UnaryOperator<Object> toItems = arrayConverter(item);
    return value -> {
      JsonNode keys = (JsonNode) toKeys.apply(((MapData) value).keyArray());
      JsonNode items = (JsonNode) toItems.apply(((MapData) value).valueArray());
      ObjectNode object = JSON.objectNode();
      for (int i = 0; i < keys.size(); i++) {
        JsonNode name = keys.get(i);
        object.set(name.isTextual() ? name.asText() : name.toString(), items.get(i));
      }
      return object;
    };
  }

  @SuppressWarnings("unchecked")
  private static UnaryOperator<Object> rawConverter(LogicalType type) {
    Object outer = InternalSerializers.create(type);
    TypeSerializer<Object> inner = ((RawValueDataSerializer<Object>) outer).getInnerSerializer();
    return value -> ((RawValueData<Object>) value).toObject(inner);
  }

  private static JsonNode json(Object value) {
    if (value == null || value instanceof JsonNode) {
      return value == null ? JSON.nullNode() : (JsonNode) value;
    }
    if (value instanceof Number || value instanceof Boolean || value instanceof byte[]) {
      return JSON.pojoNode(value);
    }
    return JSON.textNode(ObjectText.of(value));
  }
}
