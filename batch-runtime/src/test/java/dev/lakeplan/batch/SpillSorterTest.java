package dev.lakeplan.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillSorterTest {
  private record Item(byte[] key, byte[] value) {}

  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 300_000, 1 << 30})
  void sortsStablyWhateverItsMemoryAndLeavesNoFile(long memory) {
    Random random = new Random(memory);
    List<Item> items = new ArrayList<>();
    try (SpillSorter sorter = new SpillSorter(new Workspace(folder, memory), 2)) {
      for (int input = 0; input < 2; input++) {
        SpillSorter.Input in = sorter.newInput();
        for (int i = 0; i < 1_500; i++) {
          byte[] key = new byte[random.nextInt(11)];
          for (int at = random.nextInt(11); at < key.length; at++) {
            key[at] = (byte) (random.nextInt(3) - 1);
          }
          byte[] value = new byte[random.nextInt(500) == 0 ? 200_000 : random.nextInt(400)];
          random.nextBytes(value);
          items.add(new Item(key, value));
          in.add(key, ByteBuffer.wrap(value));
        }
      }
      items.sort(Comparator.comparing(Item::key, Arrays::compareUnsigned));
      SortedRecords sorted = sorter.sorted();
      for (Item item : items) {
        assertThat(sorted.next()).isTrue();
        assertThat(sorted.key()).isEqualTo(ByteBuffer.wrap(item.key()));
        assertThat(sorted.value()).isEqualTo(ByteBuffer.wrap(item.value()));
      }
      assertThat(sorted.next()).isFalse();
    }
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aFolderThatCannotBeUsedIsNamed() throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    try (SpillSorter sorter = new SpillSorter(new Workspace(file, 1), 1)) {
      assertThatThrownBy(() -> sorter.newInput().add(new byte[1], ByteBuffer.allocate(1)))
          .hasMessageContaining("Cannot spill to the folder " + file);
    }
  }
}
