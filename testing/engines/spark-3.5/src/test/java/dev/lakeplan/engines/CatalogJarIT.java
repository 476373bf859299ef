package dev.lakeplan.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.testing.Output;
import dev.lakeplan.testing.Program;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built jar, as a file. */
class CatalogJarIT {
  private final Path built = Program.built().home().resolve("clients/lakeplan-catalog.jar");

  @Test
  void itIsSmallAndHasNoClassThatAnEngineMayHaveToo() throws IOException {
    assertThat(Files.size(built)).isLessThan(10_000_000);
    try (JarFile jar = new JarFile(built.toFile())) {
      assertThat(jar.stream().map(JarEntry::getName))
          .filteredOn(name -> name.endsWith(".class") || name.matches("META-INF/services/.+"))
          .isNotEmpty()
          .allMatch(
              name ->
                  name.matches(
                      "(META-INF/services/)?(dev.lakeplan.catalog|com.fulcrumgenomics).*"));
    }
  }

  /** Plans a table of a Hadoop catalog, and prints its files and whether libdeflate works. */
  public static void main(String[] arguments) throws Exception {
    Catalog catalog =
        CatalogUtil.loadCatalog(
            "dev.lakeplan.catalog.LakeplanCatalog",
            "lake",
            Map.of(
                "lakeplan.delegate",
                "hadoop",
                "lakeplan.fallback",
                "false",
                "lakeplan.cache-dir",
                arguments[0] + "/index",
                "warehouse",
                arguments[0]),
            new Configuration());
    Table table =
        catalog.createTable(
            TableIdentifier.of("t"),
            new Schema(Types.NestedField.required(1, "id", Types.LongType.get())));
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath("a.parquet")
                .withRecordCount(1)
                .withFileSizeInBytes(1)
                .build())
        .commit();
    table.newScan().planFiles().forEach(task -> System.out.println(task.file().location()));
    try {
      Class.forName("com.fulcrumgenomics.jlibdeflate.LibdeflateDecompressor")
          .getConstructor()
          .newInstance();
      System.out.println("native");
    } catch (LinkageError | InvocationTargetException e) {
      System.out.println("plain");
    }
  }

  @ParameterizedTest
  @CsvSource({"-Dunused=1, native", "-Dos.arch=unheard-of, plain"})
  void itPlansWithItsNativeLibraryAndWithout(
      String option, String expected, @TempDir Path warehouse) {
    Output output =
        Output.of(
            Program.java(
                option,
                "-cp",
                System.getProperty("java.class.path"),
                CatalogJarIT.class.getName(),
                warehouse.toString()));

    assertThat(output.out().lines()).as(output.err()).containsExactly("a.parquet", expected);
  }

  /** The suites run only some of the jar's code, and a missing method shows only when it is run. */
  @Test
  void everyMemberOfIcebergThatItNamesIsInThisRuntime() throws IOException {
    Set<String> missing = new TreeSet<>();
    AtomicInteger found = new AtomicInteger();
    for (File file : List.of(built.toFile(), new File(System.getProperty("binding.jar")))) {
      try (JarFile jar = new JarFile(file)) {
        for (JarEntry entry : Collections.list(jar.entries())) {
          if (entry.getName().endsWith(".class")) {
            for (Member member : Member.namedBy(jar.getInputStream(entry).readAllBytes())) {
              if (member.exists()) {
                found.incrementAndGet();
              } else {
                missing.add(entry.getName().replaceAll(".*/", "") + " " + member);
              }
            }
          }
        }
      }
    }
    assertThat(found).hasValueGreaterThan(500);
    assertThat(missing)
        .as("but for what only Iceberg 1.12 can call")
        .allMatch(member -> member.matches(".*(Labels|LoadContext).*"));
  }

  /** A method or field of Iceberg. One that a lambda implements has no descriptor. */
  private record Member(String owner, String name, String descriptor) {
    private static final Set<Integer> REFERENCE_TAGS = Set.of(9, 10, 11);
    private static final int LAMBDA_TAG = 18;

    static List<Member> namedBy(byte[] classFile) {
      ClassReader reader = new ClassReader(classFile);
      char[] buffer = new char[reader.getMaxStringLength()];
      List<Member> members = new ArrayList<>();
      for (int i = 1; i < reader.getItemCount(); i++) {
        int at = reader.getItem(i);
        if (at > 0 && REFERENCE_TAGS.contains(reader.readByte(at - 1))) {
          int nameAndType = reader.getItem(reader.readUnsignedShort(at + 2));
          members.add(
              new Member(
                  reader.readClass(at, buffer),
                  reader.readUTF8(nameAndType, buffer),
                  reader.readUTF8(nameAndType + 2, buffer)));
        } else if (at > 0 && reader.readByte(at - 1) == LAMBDA_TAG) {
          int nameAndType = reader.getItem(reader.readUnsignedShort(at + 2));
          String type = reader.readUTF8(nameAndType + 2, buffer);
          members.add(
              new Member(
                  Type.getReturnType(type).getInternalName(),
                  reader.readUTF8(nameAndType, buffer),
                  null));
        }
      }
      members.removeIf(member -> !member.owner().startsWith("org/apache/iceberg/"));
      return members;
    }

    boolean exists() {
      try {
        return isIn(Class.forName(owner.replace('/', '.'), false, Member.class.getClassLoader()));
      } catch (ClassNotFoundException e) {
        return false;
      }
    }

    /** The jar shares only Parquet among the libraries that Iceberg relocates. */
    private boolean isDeclaredAs(String declared) {
      return descriptor == null
          ? declared.startsWith(name + "(")
              && !declared.matches(".*/shaded/(?!org/apache/parquet).*")
          : declared.equals(name + descriptor);
    }

    private boolean isIn(Class<?> type) {
      Stream<String> declared =
          Stream.of(
                  Stream.of(type.getDeclaredMethods())
                      .map(each -> each.getName() + Type.getMethodDescriptor(each)),
                  Stream.of(type.getDeclaredConstructors())
                      .map(each -> "<init>" + Type.getConstructorDescriptor(each)),
                  Stream.of(type.getDeclaredFields())
                      .map(each -> each.getName() + each.getType().descriptorString()))
              .flatMap(each -> each);
      return declared.anyMatch(this::isDeclaredAs)
          || Stream.concat(
                  Stream.ofNullable(type.isInterface() ? Object.class : type.getSuperclass()),
                  Stream.of(type.getInterfaces()))
              .anyMatch(this::isIn);
    }
  }
}
