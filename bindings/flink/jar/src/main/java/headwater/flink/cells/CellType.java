package headwater.flink.cells;

import headwater.flink.ancestry.NodeBuffer;
import java.lang.invoke.MethodType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.List;

/** The types of a feed, in the order of their numbers in headwater.h, which start at 1. */
public enum CellType {
  BOOLEAN,
  BIGINT,
  DOUBLE,
  TEXT,
  BYTEA,
  TIMESTAMP;

  private static final long EARLIEST_SECOND = -62_135_596_800L;
  private static final long LATEST_SECOND = 253_402_300_799L;

  public int number() {
    return ordinal() + 1;
  }

  static CellType of(Class<?> declared) {
    Class<?> type = MethodType.methodType(declared).wrap().returnType();
    if (type == Boolean.class) {
      return BOOLEAN;
    }
    if (List.of(Long.class, Integer.class, Short.class, Byte.class).contains(type)) {
      return BIGINT;
    }
    if (type == Double.class || type == Float.class) {
      return DOUBLE;
    }
    if (List.of(Instant.class, LocalDateTime.class, OffsetDateTime.class, ZonedDateTime.class)
            .contains(type)
        || type == Date.class
        || type == java.sql.Timestamp.class) {
      return TIMESTAMP;
    }
    return type == byte[].class ? BYTEA : TEXT;
  }

  /** Writes a value of one of the classes that have this type. */
  void write(Object value, NodeBuffer out) {
    switch (this) {
      case BOOLEAN:
        out.putBoolean((Boolean) value);
        break;
      case BIGINT:
        out.putSigned(((Number) value).longValue());
        break;
      case DOUBLE:
        out.putDouble(((Number) value).doubleValue());
        break;
      case BYTEA:
        out.putBytes((byte[]) value);
        break;
      case TIMESTAMP:
        out.putSigned(microseconds(instantOf(value)));
        break;
      default:
        out.putText(value instanceof String ? (String) value : ObjectText.of(value));
    }
  }

  private static Instant instantOf(Object value) {
    if (value instanceof LocalDateTime) {
      return ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
    }
    if (value instanceof java.sql.Timestamp) {
      return ((Date) value).toInstant();
    }
    return value instanceof Date
        ? Instant.ofEpochMilli(((Date) value).getTime())
        : Instant.from((java.time.temporal.TemporalAccessor) value);
  }

  private static long microseconds(Instant time) {
    if (time.getEpochSecond() < EARLIEST_SECOND || time.getEpochSecond() > LATEST_SECOND) {
      throw new DateTimeException(time + " is outside the years 1 to 9999");
    }
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }
}
