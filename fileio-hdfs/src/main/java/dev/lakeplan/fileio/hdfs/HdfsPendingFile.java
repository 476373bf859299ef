package dev.lakeplan.fileio.hdfs;

import dev.lakeplan.fileio.FileExistsException;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.fileio.TransientStorageException;
import dev.lakeplan.fileio.WriteMode;
import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.Objects;
import java.util.UUID;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DFSClient;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.AccessControlException;

/**
 * Writes a temporary file beside the target, then renames it.
 *
 * <p>A rename that fails may still have happened, or be on its way. So a failure is believed only
 * with proof that the temporary file kept its name: we deleted it, or it outlived a refusal. The
 * target having our inode proves success. With neither proof, the outcome is unknown.
 */
final class HdfsPendingFile extends PendingFile {
  private static final int BUFFER_BYTES = 64 * 1024;

  private final HdfsPath target;
  private final HdfsPath temporary;
  private final WriteMode mode;
  private final long inode;
  private final OutputStream out;
  private boolean finished;

  HdfsPendingFile(HdfsPath target, WriteMode mode) throws IOException {
    this.target = target;
    this.temporary = target.sibling(TEMPORARY_PREFIX + UUID.randomUUID());
    this.mode = mode;
    DFSClient client = target.client;
    DFSOutputStream raw =
        client.create(
            temporary.text,
            FsPermission.getFileDefault(),
            EnumSet.of(CreateFlag.CREATE, CreateFlag.SYNC_BLOCK),
            client.getConf().getDefaultReplication(),
            client.getConf().getDefaultBlockSize(),
            null,
            BUFFER_BYTES,
            null);
    this.inode = raw.getFileId();
    try {
      this.out = client.createWrappedOutputStream(raw, null);
    } catch (IOException | RuntimeException e) {
      attempt(() -> discard(raw), e);
      throw e;
    }
  }

  static boolean isTemporary(String name) {
    return name.startsWith(TEMPORARY_PREFIX);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    transfer(
        () -> {
          out.write(bytes, offset, length);
          return true;
        });
  }

  @Override
  public void commit() throws IOException {
    transfer(
        () -> {
          out.close();
          return true;
        });
    finished = true;
    try {
      target.login.resume(
          () -> {
            target.client.rename(
                temporary.text,
                target.text,
                mode == WriteMode.REPLACE ? Rename.OVERWRITE : Rename.NONE);
            return true;
          });
    } catch (IOException | RuntimeException e) {
      settleRename(e);
    }
  }

  private void transfer(ContextLoader.Action<Boolean> step) throws StorageException {
    if (finished) {
      throw new StorageException(target.location, "Write after commit, close or failure", null);
    }
    try {
      target.login.resume(step);
    } catch (IOException | RuntimeException e) {
      finished = true;
      attempt(() -> discard(out), e);
      throw HdfsFailures.translateTransfer(target.location, e);
    }
  }

  /** Returns if the rename happened in spite of the failure. */
  private void settleRename(Exception failure) throws StorageException {
    boolean exists = failure instanceof FileAlreadyExistsException;
    boolean refused = exists || failure instanceof AccessControlException;
    if (attempt(this::deleteTemporary, failure)
        || (refused && attempt(() -> temporary.file().isPresent(), failure))) {
      throw exists && mode == WriteMode.CREATE
          ? new FileExistsException(target.location, failure)
          : HdfsFailures.translate(target.location, failure);
    }
    if (!attempt(
        () -> target.file().filter(file -> file.getFileId() == inode).isPresent(), failure)) {
      throw new TransientStorageException(
          target.location,
          "the write may or may not have taken effect: " + HdfsFailures.reason(failure),
          failure);
    }
  }

  /** Runs a step that follows a failure. If it fails too, that is noted there and gives false. */
  private boolean attempt(ContextLoader.Action<Boolean> step, Exception failure) {
    try {
      return target.login.resume(step);
    } catch (IOException | RuntimeException e) {
      failure.addSuppressed(e);
      return false;
    }
  }

  private boolean deleteTemporary() throws IOException {
    return temporary.client.delete(temporary.text, false);
  }

  private boolean discard(OutputStream stream) throws IOException {
    // A close that fails has ended the lease all the same, and the bytes are not wanted.
    IOUtils.closeStream(stream);
    return deleteTemporary();
  }

  @Override
  public void close() throws IOException {
    if (finished) {
      return;
    }
    finished = true;
    try {
      ContextLoader.call(() -> discard(out));
    } catch (IOException | RuntimeException e) {
      throw HdfsFailures.translate(target.location, e);
    }
  }
}
