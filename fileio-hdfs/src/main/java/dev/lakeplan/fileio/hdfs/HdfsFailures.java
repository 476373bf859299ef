package dev.lakeplan.fileio.hdfs;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.StorageDeniedException;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.fileio.TransientStorageException;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.security.auth.login.LoginException;
import javax.security.sasl.SaslException;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.hadoop.hdfs.server.namenode.SafeModeException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.ipc.StandbyException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;

/** Turns Hadoop's errors into the SPI's. What counts as missing is for the caller to say. */
final class HdfsFailures {
  private static final List<Class<? extends Exception>> PASSING =
      List.of(
          SafeModeException.class,
          StandbyException.class,
          RetriableException.class,
          BlockMissingException.class,
          SocketException.class,
          SocketTimeoutException.class,
          EOFException.class);
  private static final List<Class<? extends Exception>> DENIALS =
      List.of(
          AccessControlException.class,
          SaslException.class,
          LoginException.class,
          InvalidToken.class);

  /** The JDK reports these as plain IOExceptions on a socket channel. */
  private static final Pattern CONNECTION_CUT =
      Pattern.compile("Connection reset by peer|Broken pipe");

  private HdfsFailures() {}

  /** For a request to the name node. */
  static StorageException translate(Location location, Exception failure) {
    if (failure instanceof StorageException translated) {
      return translated;
    }
    List<Throwable> causes = causes(failure);
    String reason = reason(failure);
    if (anyOf(causes, List.of(UnknownHostException.class))) {
      return new TransientStorageException(
          location, "unknown host, or a name service that hdfs-site.xml lacks: " + reason, failure);
    }
    if (anyOf(causes, PASSING)
        || causes.stream().anyMatch(cause -> CONNECTION_CUT.matcher(reason(cause)).matches())) {
      return new TransientStorageException(location, reason, failure);
    }
    if (anyOf(causes, DENIALS)) {
      return new StorageDeniedException(location, reason, failure);
    }
    return new StorageException(location, reason, failure);
  }

  /** For moving bytes. Hadoop reports trouble with data nodes as a plain IOException. */
  static StorageException translateTransfer(Location location, Exception failure) {
    StorageException translated = translate(location, failure);
    boolean plain =
        causes(failure).stream().allMatch(cause -> cause.getClass() == IOException.class);
    return plain ? new TransientStorageException(location, reason(failure), failure) : translated;
  }

  /** The first line of the message. The rest is the server's stack trace. */
  static String reason(Throwable failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), "");
    return message.lines().findFirst().orElse(failure.getClass().getSimpleName());
  }

  private static List<Throwable> causes(Throwable failure) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      causes.add(cause instanceof RemoteException remote ? remote.unwrapRemoteException() : cause);
    }
    return causes;
  }

  private static boolean anyOf(List<Throwable> causes, List<Class<? extends Exception>> kinds) {
    return causes.stream()
        .anyMatch(cause -> kinds.stream().anyMatch(kind -> kind.isInstance(cause)));
  }
}
