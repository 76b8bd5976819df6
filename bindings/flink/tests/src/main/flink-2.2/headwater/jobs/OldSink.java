package headwater.jobs;

import org.apache.flink.streaming.api.functions.sink.legacy.RichSinkFunction;

/** The older sink API, in the package where this version of Flink has it. */
public abstract class OldSink<T> extends RichSinkFunction<T> {}
