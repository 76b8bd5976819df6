package headwater.flink.submit;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is said at submission. It goes to the terminal too, as `flink run` logs only to a file. */
final class Messages {
  private static final Logger LOG = LoggerFactory.getLogger("headwater");

  private Messages() {}

  static void say(String message) {
    LOG.info(message);
    System.err.println("headwater: " + message);
  }

  static void warn(String message) {
    LOG.warn(message);
    System.err.println("headwater: " + message);
  }
}
