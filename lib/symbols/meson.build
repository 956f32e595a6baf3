symbols_sources = files(
  'elf_file.c',
  'helper.c',
  'naming.c',
  'symbol_list.c',
)
