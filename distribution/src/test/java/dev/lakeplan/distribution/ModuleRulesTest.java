package dev.lakeplan.distribution;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.google.inject.AbstractModule;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which module may know of which, and of which libraries. */
class ModuleRulesTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.lakeplan");

  private static final String FILEIO_SPI = "dev.lakeplan.fileio..";
  private static final String PLANNER_API = "dev.lakeplan.planner";
  private static final String FILTER_READING = "dev.lakeplan.planner.internal";
  private static final String TABLE_ICEBERG = "dev.lakeplan.iceberg..";
  private static final String PLANNER_CORE = "dev.lakeplan.planner.core..";
  private static final String BATCH = "dev.lakeplan.batch..";
  private static final String MANIFEST_SORT = "dev.lakeplan.manifestsort..";
  private static final String LOOKAHEAD = "dev.lakeplan.lookahead..";
  private static final String SHARDS = "dev.lakeplan.shards..";
  private static final String INGEST = "dev.lakeplan.ingest..";
  private static final String INPUT_FORMATS = "dev.lakeplan.ingest.input..";
  private static final String COMPACTION = "dev.lakeplan.compaction..";
  private static final String VALUE_INDEX = "dev.lakeplan.valueindex..";
  private static final String CLEANUP = "dev.lakeplan.cleanup..";
  private static final String QUERY_LOG = "dev.lakeplan.querylog..";
  private static final String UPKEEP = "dev.lakeplan.upkeep..";
  private static final String FORMAT_SPI = "dev.lakeplan.format";
  private static final String FORMAT_ICEBERG = "dev.lakeplan.format.iceberg..";
  private static final String DISTRIBUTION = "dev.lakeplan.distribution..";
  private static final String CLI = "dev.lakeplan.distribution.cli..";
  private static final String[] CORE = ofDistribution("assembly", "config", "demo", "plugin");
  private static final String EMBEDDED_SERVER = "dev.lakeplan.server..";
  private static final String[] SERVER =
      ofDistribution(
          "access", "console", "monitoring", "rest", "server", "upkeep", "upstream", "warm");

  @Test
  void eachLayerIsUsedOnlyByThoseAboveIt() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("archive")
        .definedBy("dev.lakeplan.distribution")
        .layer("cli")
        .definedBy(CLI)
        .layer("server")
        .definedBy(resideInAnyPackage(SERVER).or(resideInAPackage(EMBEDDED_SERVER)))
        .layer("core")
        .definedBy(CORE)
        .layer("policy")
        .definedBy(UPKEEP)
        .layer("formats")
        .definedBy(FORMAT_ICEBERG)
        .layer("format SPI")
        .definedBy(FORMAT_SPI)
        .whereLayer("archive")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("cli")
        .mayOnlyBeAccessedByLayers("archive")
        .whereLayer("server")
        .mayOnlyBeAccessedByLayers("cli")
        .whereLayer("core")
        .mayOnlyBeAccessedByLayers("server", "cli")
        .whereLayer("policy")
        .mayOnlyBeAccessedByLayers("core", "server", "cli")
        .whereLayer("formats")
        .mayOnlyBeAccessedByLayers("policy", "core", "server", "cli")
        .check(MAIN);
  }

  @Test
  void noCommandKnowsAFormatOrAFeaturesAdapterForOne() {
    noClasses()
        .that(resideInAPackage(CLI).or(JavaClass.Predicates.simpleName("JobLoaders")))
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            ".*\\.(IcebergFormat|TableFormats?|HadoopLayout|IcebergCompaction|IcebergManifests|IcebergLogs)")
        .check(MAIN);
  }

  @Test
  void onlyServeAndTheTrainingRunStartAServer() {
    noClasses()
        .that(
            resideInAPackage(CLI)
                .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("ServeCommand")))
                .and(DescribedPredicate.not(JavaClass.Predicates.simpleName("TrainingRun"))))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(EMBEDDED_SERVER)
        .check(MAIN);
  }

  @Test
  void everyClassIsInAModuleThatTheseRulesCover() {
    classes()
        .should()
        .resideInAnyPackage(
            FILEIO_SPI,
            PLANNER_API,
            FILTER_READING,
            TABLE_ICEBERG,
            PLANNER_CORE,
            BATCH,
            MANIFEST_SORT,
            LOOKAHEAD,
            SHARDS,
            INGEST,
            COMPACTION,
            VALUE_INDEX,
            CLEANUP,
            QUERY_LOG,
            UPKEEP,
            FORMAT_SPI,
            FORMAT_ICEBERG,
            EMBEDDED_SERVER,
            DISTRIBUTION)
        .check(MAIN);
  }

  @Test
  void theStorageSpiNeedsOnlyTheJdk() {
    classes()
        .that()
        .resideInAPackage(FILEIO_SPI)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(FILEIO_SPI, "java..", "org.jspecify..")
        .check(MAIN);
  }

  @Test
  void thePlannerApiNeedsOnlyIceberg() {
    classes()
        .that()
        .resideInAnyPackage(PLANNER_API, FILTER_READING)
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            PLANNER_API, FILTER_READING, "org.apache.iceberg..", "java..", "org.jspecify..")
        .check(MAIN);
  }

  @Test
  void eachModuleUsesOnlyThoseBelowIt() {
    mayUse(TABLE_ICEBERG, FILEIO_SPI, BATCH);
    mayUse(PLANNER_CORE, PLANNER_API, FILTER_READING, TABLE_ICEBERG, FILEIO_SPI);
    mayUse(BATCH);
    mayUse(INPUT_FORMATS, TABLE_ICEBERG, FILEIO_SPI, BATCH);
    mayUse(FORMAT_SPI, FILEIO_SPI, PLANNER_API, MANIFEST_SORT, LOOKAHEAD, COMPACTION, CLEANUP);
    mayUse(CLEANUP, TABLE_ICEBERG, FILEIO_SPI, BATCH);
    mayUse(QUERY_LOG, PLANNER_API, FILTER_READING, TABLE_ICEBERG);
    mayUse(COMPACTION, PLANNER_API, TABLE_ICEBERG, BATCH);
    mayUse(VALUE_INDEX, PLANNER_API, FILTER_READING, TABLE_ICEBERG, FILEIO_SPI, BATCH);
    mayUse(SHARDS, PLANNER_API, BATCH);
    mayUse(INGEST, SHARDS, TABLE_ICEBERG, FILEIO_SPI, BATCH);
    mayUse(LOOKAHEAD, PLANNER_API, TABLE_ICEBERG, FILEIO_SPI);
    mayUse(MANIFEST_SORT, TABLE_ICEBERG, BATCH);
  }

  @Test
  void onlyAFeaturesAdapterKnowsIceberg() {
    noClasses()
        .that()
        .resideInAnyPackage(MANIFEST_SORT, LOOKAHEAD, SHARDS, COMPACTION, CLEANUP)
        .and()
        .resideOutsideOfPackage("..iceberg..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..iceberg..")
        .check(MAIN);
  }

  @Test
  void theDistributionUsesOnlyThePlannersGeneralInternalsAndItsExchangeWithEngines() {
    noClasses()
        .that()
        .resideInAPackage(DISTRIBUTION)
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.lakeplan.planner.core.internal.*..")
                .and(DescribedPredicate.not(resideInAPackage("..internal.engine"))))
        .check(MAIN);
  }

  @Test
  void theDistributionsPackagesHaveNoCycles() {
    slices().matching("dev.lakeplan.distribution.(*)..").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void jettyAndPicocliStayInTheirPackages() {
    onlyIn("dev.lakeplan.distribution.server", "org.eclipse.jetty..");
    onlyIn("dev.lakeplan.distribution.cli", "picocli..");
  }

  @Test
  void aLibraryKnowsGuiceOnlyInItsModule() {
    noClasses()
        .that()
        .areNotAssignableTo(AbstractModule.class)
        .and()
        .resideOutsideOfPackages(DISTRIBUTION, EMBEDDED_SERVER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.inject..", "jakarta.inject..")
        .check(MAIN);
  }

  @Test
  void nothingPlansWithIcebergsPlanner() {
    noClasses()
        .should()
        .accessTargetWhere(
            DescribedPredicate.<JavaAccess<?>>describe(
                "it is Iceberg's planFiles or planTasks",
                access ->
                    access.getTargetOwner().getName().startsWith("org.apache.iceberg.")
                        && access.getName().matches("planFiles|planTasks|planTableScan")))
        .check(MAIN);
  }

  private static String[] ofDistribution(String... packages) {
    return Stream.of(packages)
        .map(name -> "dev.lakeplan.distribution." + name + "..")
        .toArray(String[]::new);
  }

  private static void mayUse(String module, String... others) {
    DescribedPredicate<JavaClass> forbidden =
        resideInAPackage("dev.lakeplan..")
            .and(DescribedPredicate.not(resideInAPackage(module).or(resideInAnyPackage(others))));
    noClasses().that().resideInAPackage(module).should().dependOnClassesThat(forbidden).check(MAIN);
  }

  private static void onlyIn(String home, String library) {
    noClasses()
        .that()
        .resideOutsideOfPackage(home)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(MAIN);
  }
}
