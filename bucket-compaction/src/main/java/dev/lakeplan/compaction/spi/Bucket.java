package dev.lakeplan.compaction.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32;

/**
 * The unit of ownership. An unbucketed partition is one bucket.
 *
 * @param partition as text that is the same in every process
 * @param bucket likewise; empty if there is none
 */
public record Bucket(String partition, String bucket) {
  /** The index of the one sub-task that compacts it. It depends on nothing but these two texts. */
  public int ownerAmong(int subTasks) {
    CRC32 checksum = new CRC32();
    checksum.update((partition + "/" + bucket).getBytes(UTF_8));
    // A checksum is linear, so names that differ little would cluster without the mixing.
    return (int) (((checksum.getValue() * 0x9E3779B97F4A7C15L) >>> 33) % subTasks);
  }
}
