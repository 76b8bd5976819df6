package headwater.flink.report;

import java.util.List;
import org.capnproto.Data;
import org.capnproto.PrimitiveList;
import org.capnproto.SegmentBuilder;
import org.capnproto.SegmentReader;
import org.capnproto.StructBuilder;
import org.capnproto.StructFactory;
import org.capnproto.StructList;
import org.capnproto.StructReader;
import org.capnproto.StructSize;
import org.capnproto.Text;

/** A Cap'n Proto struct that is being built, by offsets. Debian has no generator for Java. */
final class Struct extends StructBuilder {
  /** The shape of one kind of struct. */
  static final class Layout extends StructFactory<Struct, Layout.Reader> {
    private final StructSize size;

    /** A struct that is being read. */
    static final class Reader extends StructReader {
      Reader(
          SegmentReader segment,
          int data,
          int pointers,
          int dataSize,
          short pointerCount,
          int nesting) {
        super(segment, data, pointers, dataSize, pointerCount, nesting);
      }

      short uint16(int byteOffset) {
        return _getShortField(byteOffset / 2);
      }

      String text(int pointer) {
        return _getPointerField(Text.factory, pointer, null, 0, 0).toString();
      }
    }

    Layout(int dataBytes, int pointers) {
      size = new StructSize((short) (dataBytes / 8), (short) pointers);
    }

    @Override
    public StructSize structSize() {
      return size;
    }

    @Override
    public Struct constructBuilder(
        SegmentBuilder segment, int data, int pointers, int dataSize, short pointerCount) {
      return new Struct(segment, data, pointers, dataSize, pointerCount);
    }

    @Override
    public Reader constructReader(
        SegmentReader segment,
        int data,
        int pointers,
        int dataSize,
        short pointerCount,
        int nesting) {
      return new Reader(segment, data, pointers, dataSize, pointerCount, nesting);
    }

    @Override
    public Reader asReader(Struct from) {
      return new Reader(
          from.segment,
          from.data,
          from.pointers,
          from.dataSize,
          from.pointerCount,
          Integer.MAX_VALUE);
    }
  }

  private Struct(SegmentBuilder segment, int data, int pointers, int dataSize, short pointerCount) {
    super(segment, data, pointers, dataSize, pointerCount);
  }

  Struct bool(int bitOffset, boolean value) {
    _setBooleanField(bitOffset, value);
    return this;
  }

  Struct uint8(int byteOffset, int value) {
    _setByteField(byteOffset, (byte) value);
    return this;
  }

  Struct uint16(int byteOffset, int value) {
    _setShortField(byteOffset / 2, (short) value);
    return this;
  }

  Struct uint32(int byteOffset, int value) {
    _setIntField(byteOffset / 4, value);
    return this;
  }

  Struct int64(int byteOffset, long value) {
    _setLongField(byteOffset / 8, value);
    return this;
  }

  Struct text(int pointer, String value) {
    _setPointerField(Text.factory, pointer, new Text.Reader(value));
    return this;
  }

  Struct data(int pointer, byte[] value) {
    _setPointerField(Data.factory, pointer, new Data.Reader(value));
    return this;
  }

  Struct uint32s(int pointer, List<Integer> values) {
    PrimitiveList.Int.Builder list =
        _initPointerField(PrimitiveList.Int.factory, pointer, values.size());
    for (int i = 0; i < values.size(); i++) {
      list.set(i, values.get(i));
    }
    return this;
  }

  Struct struct(int pointer, Layout layout) {
    return _initPointerField(layout, pointer, 0);
  }

  StructList.Builder<Struct> structs(int pointer, Layout layout, int count) {
    return _initPointerField(new StructList.Factory<>(layout), pointer, count);
  }
}
