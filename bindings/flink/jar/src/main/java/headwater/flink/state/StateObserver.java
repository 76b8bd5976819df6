package headwater.flink.state;

import org.apache.flink.api.common.state.StateDescriptor;

/** Hears what an operator does with its state, and keeps the shadows in step. */
public interface StateObserver {
  boolean traces(StateDescriptor<?, ?> descriptor);

  /**
   * Whether a state is added to far more often than it is read. If so, {@link #added} comes just
   * before the change, so an `add` that throws must fail the job.
   */
  default boolean mostlyAppendsTo(StateDescriptor<?, ?> descriptor) {
    return false;
  }

  /** `value` is not null, unless it is a map's. A list state's is a List. */
  void read(TracedState state, Object mapKey, Object value) throws Exception;

  /** Whether a list's shadow has a group for each element, rather than one set of inputs. */
  default boolean keepsEachElement(TracedState state) {
    return true;
  }

  /** A value state was read, and had no value. */
  default void missed(TracedState state) {}

  /** Only the key of this entry of a map has been seen so far. */
  default void scanned(TracedState state, Object mapKey) throws Exception {}

  void written(TracedState state, Object mapKey, Object value) throws Exception;

  /** An element has been added to a list, reducing or aggregating state. */
  void added(TracedState state, Object element) throws Exception;

  /** An entry has gone, with its shadow. */
  default void removed(TracedState state, Object mapKey) {}

  /** All of a state's entries for the current key and namespace have gone. */
  default void cleared(TracedState state) {}

  /** State that has no shadow has been read. */
  default void readUntraced() {}

  /** A function that visits every key is about to get another. */
  default void keyChanged() {}
}
