package headwater.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import headwater.flink.ancestry.InputLineage;
import headwater.flink.ancestry.NodeBuffer;
import headwater.flink.ancestry.RecordCells;
import headwater.flink.cells.RecordColumns;
import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.HexFormat;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

/** The bytes of inputs, which checkpoints store and collectors of any release read. */
class NodeBytesTest {
  public record Mixed(
      byte tiny,
      short small,
      char letter,
      int count,
      String name,
      long large,
      float ratio,
      double exact,
      boolean flag) {}

  private static NodeBuffer input(TypeInformation<?> type, Object record) {
    RecordCells cells = new RecordCells(new RecordColumns(type, false, "t"), "t", false);
    NodeBuffer out = new NodeBuffer(0);
    new InputLineage(7, cells).set(1_000_000, 300, 1000, record).appendTo(out);
    return out;
  }

  private static String hex(NodeBuffer nodes) {
    return HexFormat.of().formatHex(nodes.toBytes());
  }

  @Test
  void encodesFieldsOfEachKind() {
    Mixed record =
        new Mixed((byte) -1, (short) 64, 'x', -70_000, null, Long.MAX_VALUE, 0.5f, -2, true);
    assertThat(hex(input(Types.POJO(Mixed.class), record)))
        .isEqualTo(
            String.join(
                "",
                "b1010000" + "07000000" + "e803000000000000" + "c0843d" + "ac02",
                "1000" + "01" + "8001" + "0178" + "dfc508" + "feffffffffffffffff01",
                "000000000000e03f" + "00000000000000c0" + "01"));
  }

  @Test
  void marksTheNullsOfAWideRow() {
    Row row = new Row(72);
    row.setField(70, 1L);
    RecordColumns columns =
        new RecordColumns(
            Types.ROW(Collections.nCopies(72, Types.LONG).toArray(new TypeInformation<?>[0])),
            false,
            "t");
    NodeBuffer out = new NodeBuffer();
    columns.write(new Row(72), out);
    out.clear();
    columns.write(row, out);
    assertThat(hex(out)).isEqualTo("ff".repeat(8) + "bf" + "02");
  }

  @Test
  void givesARecordOfAnotherClassNullsAndACaveat() {
    NodeBuffer nodes = input(Types.POJO(Mixed.class), "no Mixed");
    assertThat(hex(nodes)).startsWith("99000000" + "07000000e803000000000000c0843dac02" + "ff01");
    assertThat(nodes.weight()).isEqualTo(2);
  }

  @Test
  void writesTheShortestVarintOfEachLength() {
    NodeBuffer out = new NodeBuffer(0);
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    for (int bit = 0; bit < 64; bit++) {
      long power = 1L << bit;
      for (long value : new long[] {power - 1, power, -power, ~power, 0x5A3C96E1D2B4870FL >> bit}) {
        out.putSigned(value);
        long rest = value << 1 ^ value >> 63;
        for (; rest >>> 7 != 0; rest >>>= 7) {
          expected.write((int) rest | 0x80);
        }
        expected.write((int) rest);
      }
    }
    assertThat(out.toBytes()).isEqualTo(expected.toByteArray());
  }
}
