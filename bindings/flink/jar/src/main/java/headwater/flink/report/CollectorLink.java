package headwater.flink.report;

import headwater.flink.plan.Subtask;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.zeromq.SocketType;
import org.zeromq.ZContext;
import org.zeromq.ZMQ;

/**
 * A thread that takes one subtask's reports to the collector, one at a time, until each is stored.
 */
final class CollectorLink implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CollectorLink.class);
  // Its threads serve every task in the process, and do not keep it alive.
  private static final ZContext ZEROMQ = new ZContext();
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration LONGEST_TIMEOUT = Duration.ofMinutes(1);
  private static final int POLL_MILLIS = 100;

  private final String endpoint;
  private final Reports reports;
  private final Outbox outbox;
  private final Thread thread;
  private final byte[] serverKey;
  private final byte[] secretKey;
  private volatile boolean isClosed;

  private ZMQ.Socket socket;
  private String lastProblem;

  CollectorLink(Subtask subtask, Reports reports, Outbox outbox) throws IOException {
    this.endpoint = subtask.job.collector;
    this.reports = reports;
    this.outbox = outbox;
    serverKey = readKey(subtask.job.settings.serverKeyFile);
    secretKey = readKey(subtask.job.settings.secretKeyFile);
    thread = new Thread(this::run, "Headwater reports of " + subtask.plan.name);
    thread.setDaemon(true);
    thread.setContextClassLoader(CollectorLink.class.getClassLoader());
    thread.start();
  }

  private static byte[] readKey(String file) throws IOException {
    if (file == null) {
      return null;
    }
    String text = Files.readString(Path.of(file), StandardCharsets.ISO_8859_1).strip();
    byte[] key = text.matches("[!-}]{40}") ? ZMQ.Curve.z85Decode(text) : null;
    if (key == null) {
      throw new SuppressRestartsException(
          new IOException(file + " holds no key; `headwater keygen` makes them"));
    }
    return key;
  }

  private void run() {
    try {
      deliver(reports.hello());
      while (!isClosed) {
        Outbox.Delivery next = outbox.next(HEARTBEAT);
        if (isClosed) {
          break;
        }
        deliver(next == null ? reports.heartbeat() : next.report);
        if (next != null) {
          outbox.onStored(next);
        }
      }
    } catch (InterruptedException closed) {
      LOG.debug("Headwater's link to {} has closed", endpoint);
    } finally {
      disconnect();
    }
  }

  private void deliver(byte[] report) throws InterruptedException {
    Duration timeout = SHORTEST_TIMEOUT;
    while (true) {
      Reports.Reply reply = ask(report, timeout);
      if (reply == null) {
        // It may be busy with this very report.
        timeout = timeout.compareTo(LONGEST_TIMEOUT) < 0 ? timeout.multipliedBy(2) : timeout;
      } else if (reply.isStored) {
        noteProblem(null);
        return;
      } else if (reply.needsHello) {
        deliver(reports.hello());
      } else {
        noteProblem("it refuses: " + reply.reason);
        Thread.sleep(HEARTBEAT.toMillis() / 2);
      }
    }
  }

  /** Null if there is no reply in time. */
  private Reports.Reply ask(byte[] report, Duration timeout) throws InterruptedException {
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      if (socket == null) {
        connect();
      }
      for (boolean isSent = false; System.nanoTime() < deadline; ) {
        if (isClosed) {
          throw new InterruptedException();
        }
        isSent = isSent || socket.send(report);
        byte[] reply = isSent ? socket.recv() : null;
        if (reply != null) {
          return new Reports.Reply(reply);
        }
      }
      noteProblem("it does not answer. Is it running, and are the keys right?");
    } catch (IOException | RuntimeException e) {
      noteProblem(e.toString());
      Thread.sleep(HEARTBEAT.toMillis());
    }
    // On a new socket, no late reply can be taken for that of another report.
    disconnect();
    return null;
  }

  private void connect() {
    socket = ZEROMQ.createSocket(SocketType.REQ);
    socket.setLinger(0);
    socket.setSendTimeOut(POLL_MILLIS);
    socket.setReceiveTimeOut(POLL_MILLIS);
    socket.setMaxMsgSize(1 << 16);
    socket.setHandshakeIvl((int) SHORTEST_TIMEOUT.toMillis());
    socket.setIPv6(endpoint.contains("["));
    if (serverKey != null) {
      byte[] publicKey = new byte[32];
      com.neilalexander.jnacl.crypto.curve25519.crypto_scalarmult_base(publicKey, secretKey);
      socket.setCurveServerKey(serverKey);
      socket.setCurvePublicKey(publicKey);
      socket.setCurveSecretKey(secretKey);
    }
    socket.connect(endpoint);
  }

  private void disconnect() {
    if (socket != null) {
      socket.close();
    }
    socket = null;
  }

  /** Null for none. Each is logged once. */
  private void noteProblem(String problem) {
    if (problem != null && !problem.equals(lastProblem)) {
      LOG.warn("Headwater cannot report to the collector at {}: {}", endpoint, problem);
    } else if (problem == null && lastProblem != null) {
      LOG.info("Headwater reports to the collector at {} again", endpoint);
    }
    lastProblem = problem;
  }

  /** The thread is not interrupted, which would harm the sockets that it shares threads with. */
  @Override
  public void close() {
    isClosed = true;
  }
}
