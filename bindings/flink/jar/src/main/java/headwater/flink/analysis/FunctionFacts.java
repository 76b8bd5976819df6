package headwater.flink.analysis;

import headwater.flink.ancestry.Caveat;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** What reading an operator's functions has shown. */
public final class FunctionFacts implements Serializable {
  private static final long serialVersionUID = 1;

  /** Why no explanation through it can be exact, or null. */
  public Caveat caveat;

  /** For people: which field or class the caveat is about. */
  public String detail;

  public boolean usesState;
  public boolean declaresAncestry;
  public boolean emitsInLoop;
  public boolean emitsInTimer;
  public final List<StateWrite> writes = new ArrayList<>();
}
