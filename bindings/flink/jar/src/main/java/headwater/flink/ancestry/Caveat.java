package headwater.flink.ancestry;

import java.util.Locale;

/** Why an operator's explanations are not exact. It travels with the ancestry that it concerns. */
public enum Caveat {
  CAPPED(Promise.PARTIAL, "its state held more inputs than the cap, and the oldest are left out"),
  BEFORE_HEADWATER(Promise.PARTIAL, "some of its state is from before Headwater was attached"),
  OPAQUE(Promise.PARTIAL, "Headwater cannot see into this kind of operator"),
  PLAIN_FIELDS(Promise.PARTIAL, "its function keeps data of earlier records outside Flink's state"),
  UNREAD_CODE(Promise.PARTIAL, "its function's code could not be examined"),
  UNTRACED_STATE(Promise.PARTIAL, "its function uses state in a way that is not traced"),
  NO_RECORD(Promise.PARTIAL, "it made this record outside any call for a record or a timer"),
  UNKNOWN_ROW(Promise.PARTIAL, "it used a row whose ancestry is not known"),
  UNREADABLE(Promise.PARTIAL, "a record could not be turned into cells, which are NULL"),
  MANY_ENTRIES(Promise.PARTIAL, "it wrote state after reading too many entries to follow"),
  MAY_HAVE_REPLACED(Promise.SUPERSET, "its function may have replaced what it read from state"),
  EMITS_IN_LOOP(Promise.SUPERSET, "its function makes records in a loop, each citing all it read"),
  SCANNED(Promise.SUPERSET, "its function looked at keys whose entries it may not have used"),
  EQUAL_ROWS(Promise.SUPERSET, "it held equal rows that cannot be told apart"),
  RETRACTED(Promise.SUPERSET, "inputs that were retracted are still cited");

  /** What can be said of an explanation. The order is that of the encoding. */
  public enum Promise {
    EXACT,
    SUPERSET,
    PARTIAL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public final Promise promise;
  public final String reason;

  Caveat(Promise promise, String reason) {
    this.promise = promise;
    this.reason = reason;
  }

  public Nodes at(String operator) {
    return encode(promise, operator, reason);
  }

  public static Nodes encode(Promise promise, String operator, String reason) {
    NodeBuffer out = new NodeBuffer();
    int node = out.beginNode();
    out.putByte(promise.ordinal());
    out.putText(operator);
    out.putText(reason);
    out.endNode(node, NodeFormat.CAVEAT, 1);
    return out.view();
  }
}
