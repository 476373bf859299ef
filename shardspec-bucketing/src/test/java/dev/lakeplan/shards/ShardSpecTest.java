package dev.lakeplan.shards;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.shards.iceberg.internal.StoredShard;
import dev.lakeplan.shards.range.RangeBucket;
import dev.lakeplan.shards.range.SingleDimensionBucket;
import dev.lakeplan.shards.range.SingleDimensionShard;
import dev.lakeplan.shards.spi.BucketNumberedShardSpec;
import dev.lakeplan.shards.spi.BuildingShardSpec;
import dev.lakeplan.shards.spi.ShardSpec;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShardSpecTest {
  private final ShardSchemes schemes = new ShardSchemes();

  private List<BucketNumberedShardSpec> hash(int buckets) {
    return schemes.named("hash").layOut(List.of("a"), buckets, List.of());
  }

  private void assertStages(BucketNumberedShardSpec bucket, String... json) {
    List<Object> stages = List.of(bucket, bucket.convert(1), bucket.convert(1).convert(4));
    List<Class<?>> types =
        List.of(BucketNumberedShardSpec.class, BuildingShardSpec.class, ShardSpec.class);
    for (int i = 0; i < 3; i++) {
      String expected = json[i].replace('\'', '"');
      assertThat(schemes.toJson(stages.get(i))).isEqualTo(expected);
      assertThat(schemes.fromJson(expected, types.get(i))).isEqualTo(stages.get(i));
      Class<?> otherStage = types.get((i + 1) % 3);
      assertThatThrownBy(() -> schemes.fromJson(expected, otherStage))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void allNineHaveDruidsNamesAndNoneReadsAsAnotherStage() {
    String hash =
        "'bucketId':2,'numBuckets':3,'partitionDimensions':['a'],'partitionFunction':'murmur3_32_abs'}";
    assertStages(
        hash(3).get(2),
        "{'type':'bucket_hash'," + hash,
        "{'type':'building_hashed','partitionId':1," + hash,
        "{'type':'hashed','partitionNum':1,'partitions':4," + hash);
    String single = "'dimension':'a','start':'x','end':null";
    assertStages(
        new SingleDimensionBucket(2, "a", "x", null),
        "{'type':'bucket_single_dim','bucketId':2," + single + "}",
        "{'type':'building_single_dim','bucketId':2," + single + ",'partitionNum':1}",
        "{'type':'single'," + single + ",'partitionNum':1,'numCorePartitions':4}");
    String range = "'dimensions':['a','b'],'start':null,'end':['x',null]";
    assertStages(
        new RangeBucket(2, List.of("a", "b"), null, Arrays.asList("x", null)),
        "{'type':'bucket_range','bucketId':2," + range + "}",
        "{'type':'building_range','bucketId':2," + range + ",'partitionNum':1}",
        "{'type':'range'," + range + ",'partitionNum':1,'numCorePartitions':4}");
  }

  @Test
  void theHashIsDruids() throws IOException {
    ToIntFunction<List<String>> three = schemes.named("hash").router(hash(3), null);
    assertThat(Stream.of("1", "2", "3").map(value -> three.applyAsInt(List.of(value))))
        .containsExactly(1, 2, 0);
    ToIntFunction<List<String>> many = schemes.named("hash").router(hash(9973), null);
    for (String value : List.of("", "a\"b\\c/", "\b\t\n\f\r\0\037\177", "é€😀")) {
      byte[] json = new ObjectMapper().writeValueAsBytes(List.of(List.of(value), List.of()));
      assertThat(many.applyAsInt(Arrays.asList(value, null)))
          .isEqualTo(Math.abs(org.apache.commons.codec.digest.MurmurHash3.hash32x86(json) % 9973));
    }
  }

  @Test
  void rangeBoundariesLoseTheirDuplicatesAndAreOpenAtTheEnds() {
    assertThat(
            schemes
                .named("range")
                .layOut(List.of("d"), 3, Stream.of("a", "dup", "dup", "z").map(List::of).toList()))
        .containsExactly(
            new SingleDimensionBucket(0, "d", null, "dup"),
            new SingleDimensionBucket(1, "d", "dup", null));
  }

  @Test
  void idsAreDenseInBucketOrderOrInOrderOfFirstUse() {
    List<BucketNumberedShardSpec> used = Stream.of(6, 0, 4, 6, 1).map(hash(8)::get).toList();
    Map<Integer, ShardSpec> parallel = CoreSet.ofReported(used);
    assertThat(Stream.of(0, 1, 4, 6).map(bucket -> parallel.get(bucket).partitionNum()))
        .containsExactly(0, 1, 2, 3);
    CoreSet sequential = new CoreSet();
    used.forEach(sequential::allocate);
    assertThat(Stream.of(6, 0, 4, 1).map(bucket -> sequential.publish().get(bucket).partitionNum()))
        .containsExactly(0, 1, 2, 3);
    assertThat(CoreSet.isComplete(parallel.values())).isTrue();
    parallel.remove(4);
    assertThat(CoreSet.isComplete(parallel.values())).isFalse();
  }

  @Test
  void aNameOfFormatOneStaysReadableAndALongSpecIsLeftOut() {
    StoredShard shard =
        new StoredShard(
            Map.of("a", new StoredShard.Column(3, "long")), hash(16).get(5).convert(2).convert(9));
    assertThat(
            StoredShard.Name.in("s3://b/" + shard.fileName("0123456789abcdef", 7, schemes))
                .flatMap(name -> StoredShard.decode(name.spec(), schemes)))
        .hasValue(shard);
    assertThat(StoredShard.decode("Q_FAIsz5xuQ63wjV-ZbIrjcl2vWJRDsfAA", schemes))
        .as(shard.fileName("0123456789abcdef", 7, schemes))
        .hasValue(shard);

    String noise = new BigInteger(2_000, new Random(1)).toString(36);
    StoredShard huge =
        new StoredShard(shard.columns(), new SingleDimensionShard("a", noise, null, 1, 2));
    assertThat(huge.fileName("0123456789abcdef", 7, schemes))
        .isEqualTo("shard1.0123456789abcdef.7.1-of-2..parquet");
  }
}
