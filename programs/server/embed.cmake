# cmake -DARRAY=name -DOUTPUT=file.c -DFILES=a;b -P embed.cmake: writes the table of base/assets.h.
# The files are named relative to this folder.

set(source "#include \"base/assets.h\"\n")
set(table "")
foreach(path IN LISTS FILES)
  string(REGEX REPLACE "^(page|storage)/" "" name "${path}")
  string(MAKE_C_IDENTIFIER "${name}" symbol)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${path}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND source "static const unsigned char ${symbol}[] = {${bytes}0};\n")
  string(APPEND table "{\"${name}\", ${symbol}, sizeof ${symbol} - 1},\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}const struct asset ${ARRAY}[] = {\n${table}{NULL, NULL, 0}};\n")
