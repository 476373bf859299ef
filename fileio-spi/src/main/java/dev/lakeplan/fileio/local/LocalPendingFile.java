package dev.lakeplan.fileio.local;

import dev.lakeplan.fileio.FileExistsException;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.PendingFile;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.fileio.WriteMode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/**
 * Writes a temporary file beside the target, then gives it the target's name. Create-if-absent uses
 * a hard link: a rename would overwrite what another process created after our check.
 */
final class LocalPendingFile extends PendingFile {

  private final Location file;
  private final WriteMode mode;
  private final Path target;
  private final Path directory;
  private final Path temporary;
  private final FileChannel channel;
  private final OutputStream out;

  LocalPendingFile(Location file, WriteMode mode) throws IOException {
    this.file = file;
    this.mode = mode;
    this.target = Path.of(file.path());
    this.directory = Path.of(file.parent().path());
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    this.temporary = directory.resolve(TEMPORARY_PREFIX + UUID.randomUUID());
    this.channel =
        FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    this.out = new BufferedOutputStream(Channels.newOutputStream(channel));
  }

  static boolean isTemporary(String name) {
    return name.startsWith(TEMPORARY_PREFIX);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (!channel.isOpen()) {
      throw new StorageException(file, "Write after commit or close", null);
    }
    try {
      out.write(bytes, offset, length);
    } catch (IOException e) {
      close();
      throw LocalFailures.translate(file, e);
    }
  }

  @Override
  public void commit() throws IOException {
    try {
      out.flush();
      channel.force(false);
      if (mode == WriteMode.CREATE) {
        Files.createLink(target, temporary);
      } else {
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
      }
      try (FileChannel entries = FileChannel.open(directory)) {
        entries.force(true);
      }
    } catch (FileAlreadyExistsException e) {
      throw new FileExistsException(file, e);
    } catch (IOException e) {
      throw LocalFailures.translate(file, e);
    } finally {
      close();
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
    Files.deleteIfExists(temporary);
  }
}
