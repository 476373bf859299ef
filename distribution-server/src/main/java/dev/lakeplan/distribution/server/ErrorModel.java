package dev.lakeplan.distribution.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CaseFormat;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.fileio.TransientStorageException;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.manifestsort.spi.RewriteConflictException;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.UnsupportedScanException;
import java.util.Map;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchPlanIdException;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.exceptions.UnprocessableEntityException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** An error as Iceberg's protocol spells it. Clients choose their exception by code and type. */
record ErrorModel(int code, String type, String message) {
  private static final long MAX_DISCARDED_BYTES = 4L * Call.MAX_BODY_BYTES;

  private static final Map<Class<?>, Integer> CODES =
      Map.ofEntries(
          Map.entry(BadRequestException.class, 400),
          Map.entry(IllegalArgumentException.class, 400),
          Map.entry(InvalidScanException.class, 400),
          Map.entry(ValidationException.class, 400),
          Map.entry(NotAuthorizedException.class, 401),
          Map.entry(ForbiddenException.class, 403),
          Map.entry(NoSuchNamespaceException.class, 404),
          Map.entry(NoSuchPlanIdException.class, 404),
          Map.entry(NoSuchPlanTaskException.class, 404),
          Map.entry(NoSuchTableException.class, 404),
          Map.entry(NoSuchViewException.class, 404),
          Map.entry(NotFoundException.class, 404),
          Map.entry(UnsupportedOperationException.class, 406),
          Map.entry(UnsupportedScanException.class, 406),
          Map.entry(AlreadyExistsException.class, 409),
          Map.entry(CommitFailedException.class, 409),
          Map.entry(RewriteConflictException.class, 409),
          Map.entry(UnsafeDeletionException.class, 409),
          Map.entry(NamespaceNotEmptyException.class, 409),
          Map.entry(UnprocessableEntityException.class, 422),
          Map.entry(ServiceUnavailableException.class, 503));

  static ErrorModel of(Throwable failure) {
    String message = Failures.describe(failure);
    if (failure instanceof HttpStatusException refusal) {
      return refusal.error();
    }
    if (failure instanceof HttpException refusal) {
      return of(refusal.getCode(), message);
    }
    if (failure instanceof FollowException stop) {
      int code =
          switch (stop.reason()) {
            case EXPIRED -> 410;
            case ROLLED_BACK, DROPPED, CHANGED_ROWS, TAKEN_OVER -> 409;
            case CORRUPT, DENIED -> 500;
            case UNREACHABLE -> 503;
          };
      return new ErrorModel(
          code,
          CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, stop.reason().name()),
          message);
    }
    for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
      Integer code = CODES.get(type);
      if (code != null) {
        return new ErrorModel(code, type.getSimpleName(), message);
      }
    }
    return new ErrorModel(500, failure.getClass().getSimpleName(), message);
  }

  /** The error of a request that changes nothing, and so may be repeated once storage is back. */
  static ErrorModel ofRead(Throwable failure) {
    ErrorModel error = of(failure);
    return Failures.ofStorage(failure)
            .filter(TransientStorageException.class::isInstance)
            .isPresent()
        ? new ErrorModel(503, ServiceUnavailableException.class.getSimpleName(), error.message())
        : error;
  }

  /** An error of HTTP itself. Its type is never one by which clients know a missing table. */
  static ErrorModel of(int code, String message) {
    return new ErrorModel(code, HttpStatus.getMessage(code).replace(" ", ""), message);
  }

  ErrorModel hiding(Secrets secrets) {
    return new ErrorModel(code, type, secrets.hideIn(message));
  }

  /** Gives the response this status, and says how to authenticate if that is what it lacks. */
  void challenge(Response response) {
    response.setStatus(code);
    if (code == HttpStatus.UNAUTHORIZED_401) {
      response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer realm=\"lakeplan\"");
    }
  }

  /** Most clients send their whole body before they read. Cut off, they never see the refusal. */
  void sendAfterBody(Request request, Response response, Callback callback) {
    boolean waits =
        !request.getHeaders().contains(HttpHeader.EXPECT)
            && request.getLength() <= MAX_DISCARDED_BYTES;
    discard(request, waits ? MAX_DISCARDED_BYTES : 0, () -> send(response, callback));
  }

  /** Holds no thread while it waits for the client. */
  private static void discard(Request request, long mostBytes, Runnable then) {
    long left = mostBytes;
    while (left > 0) {
      Content.Chunk chunk = request.read();
      if (chunk == null) {
        long rest = left;
        request.demand(() -> discard(request, rest, then));
        return;
      }
      left = chunk.isLast() || Content.Chunk.isFailure(chunk) ? 0 : left - chunk.remaining();
      chunk.release();
    }
    then.run();
  }

  void send(Response response, Callback callback) {
    ErrorResponse error =
        ErrorResponse.builder().responseCode(code).withType(type).withMessage(message).build();
    challenge(response);
    response.getHeaders().put(RequestIds.HEADER, RequestIds.of(response.getRequest()));
    if (code == HttpStatus.SERVICE_UNAVAILABLE_503) {
      // The request has changed nothing. With this header, clients retry even a POST.
      response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
    }
    response.getHeaders().remove(HttpHeader.CONTENT_ENCODING);
    response.getHeaders().put(ResponseStream.JSON);
    response.write(true, UTF_8.encode(ErrorResponseParser.toJson(error)), callback);
  }
}
