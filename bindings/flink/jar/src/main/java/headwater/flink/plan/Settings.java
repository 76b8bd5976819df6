package headwater.flink.plan;

import java.io.Serializable;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;

/** The `headwater.` keys of a job's configuration. docs/flink.md lists them. */
public final class Settings implements Serializable {
  private static final long serialVersionUID = 1;

  public static final ConfigOption<String> JOURNAL = text("journal").noDefaultValue();
  private static final ConfigOption<String> COLLECTOR = text("collector").noDefaultValue();
  private static final ConfigOption<String> COMMAND = text("command").defaultValue("headwater");
  private static final ConfigOption<String> SERVER_KEY = text("server-key").noDefaultValue();
  private static final ConfigOption<String> SECRET_KEY = text("secret-key").noDefaultValue();
  private static final ConfigOption<MemorySize> BUFFER_SIZE =
      key("buffer-size").memoryType().defaultValue(MemorySize.ofMebiBytes(64));
  private static final ConfigOption<WhenFull> WHEN_FULL =
      key("when-full").enumType(WhenFull.class).noDefaultValue();
  private static final ConfigOption<Duration> END_TIMEOUT =
      key("end-timeout").durationType().defaultValue(Duration.ofMinutes(1));
  private static final ConfigOption<Duration> EXPIRE_EVERY =
      key("expire-every").durationType().defaultValue(Duration.ofSeconds(5));
  private static final ConfigOption<Integer> MAX_INPUTS =
      key("max-inputs").intType().defaultValue(100_000);
  private static final ConfigOption<Integer> MAX_RUNNING_INPUTS =
      key("max-running-inputs").intType().defaultValue(1000);
  private static final ConfigOption<List<String>> TRUSTED_FUNCTIONS =
      text("trusted-functions").asList().defaultValues();

  private static final List<ConfigOption<?>> ALL =
      List.of(
          JOURNAL,
          COLLECTOR,
          COMMAND,
          SERVER_KEY,
          SECRET_KEY,
          BUFFER_SIZE,
          WHEN_FULL,
          END_TIMEOUT,
          EXPIRE_EVERY,
          MAX_INPUTS,
          MAX_RUNNING_INPUTS,
          TRUSTED_FUNCTIONS);

  /** What a sink does with a result when its buffer is full. */
  public enum WhenFull {
    GAP,
    WAIT
  }

  // Exactly one of these two is set.
  public final String collector;
  public final String journal;

  public final String command;
  public final String serverKeyFile;
  public final String secretKeyFile;
  public final long bufferBytes;
  public final WhenFull whenFull;
  public final Duration endTimeout;
  public final Duration expireEvery;
  public final int maxInputs;
  public final int maxRunningInputs;
  public final Set<String> trustedFunctions;

  /** Throws for settings that cannot work. */
  public Settings(ReadableConfig config) {
    refuseUnknownKeys(config);
    collector = config.get(COLLECTOR);
    journal = config.get(JOURNAL);
    command = config.get(COMMAND);
    serverKeyFile = config.get(SERVER_KEY);
    secretKeyFile = config.get(SECRET_KEY);
    bufferBytes = config.get(BUFFER_SIZE).getBytes();
    // A collector that runs beside the job does not go away, and its journal should be whole.
    whenFull = config.getOptional(WHEN_FULL).orElse(journal == null ? WhenFull.GAP : WhenFull.WAIT);
    endTimeout = config.get(END_TIMEOUT);
    expireEvery = config.get(EXPIRE_EVERY);
    maxInputs = config.get(MAX_INPUTS);
    maxRunningInputs = Math.min(maxInputs, config.get(MAX_RUNNING_INPUTS));
    trustedFunctions = new HashSet<>(config.get(TRUSTED_FUNCTIONS));

    require(
        (collector == null) != (journal == null),
        "set either headwater.collector or headwater.journal");
    require(
        collector == null || collector.matches("tcp://[^/\\s]+:\\d{1,5}"),
        "headwater.collector must be like tcp://127.0.0.1:5557, not " + collector);
    require(
        (serverKeyFile == null) == (secretKeyFile == null),
        "headwater.server-key and headwater.secret-key go together");
    require(maxRunningInputs >= 2, "headwater.max-inputs and max-running-inputs must be 2 or more");
    require(
        bufferBytes >= 1024 && bufferBytes <= 1 << 30,
        "headwater.buffer-size must be from 1kb to 1gb");
    require(expireEvery.toMillis() >= 10, "headwater.expire-every must be 10 ms or more");
  }

  private static void refuseUnknownKeys(ReadableConfig config) {
    List<String> known = ALL.stream().map(ConfigOption::key).collect(Collectors.toList());
    for (String key : config.toMap().keySet()) {
      require(
          !key.startsWith("headwater.") || known.contains(key),
          key + " is not a setting; they are " + String.join(", ", known));
    }
  }

  private static void require(boolean holds, String message) {
    if (!holds) {
      throw new IllegalConfigurationException("Headwater: " + message);
    }
  }

  private static ConfigOptions.OptionBuilder key(String name) {
    return ConfigOptions.key("headwater." + name);
  }

  private static ConfigOptions.TypedConfigOptionBuilder<String> text(String name) {
    return key(name).stringType();
  }
}
