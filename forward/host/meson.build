parcel_wire = custom_target(
  'parcel_wire',
  input: 'parcel.capnp',
  output: ['parcel.capnp.c++', 'parcel.capnp.h'],
  depends: namespaced_schema,
  command: [
    find_program('capnp', native: true), 'compile', '-oc++:@OUTDIR@', '-I@BUILD_ROOT@',
    '--src-prefix=@CURRENT_SOURCE_DIR@', '@INPUT@',
  ],
)
parcel_codec = [files('parcel_codec.cpp'), parcel_wire, wire[1]]
