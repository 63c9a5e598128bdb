#include "driver/report/report.h"
#include "driver/system/files.h"
#include "driver/system/words.h"

static uint32_t hash(const char *text) {
  uint32_t value = 2166136261U; // FNV-1a
  for (; *text; text++)
    value = (value ^ (unsigned char)*text) * 16777619U;
  return value;
}

// Sources of one name in several folders may share a folder of reports. Those that could are told apart by a hash.
static const char *stem_in_folder(const char *folder, const char *source) {
  const char *stem = format("%s%s", folder, path_name(source));
  bool is_local = *folder != '/' && file_is_same(path_folder(source), ".");
  return is_local ? stem : format("%s-%08x", stem, hash(path_real(path_folder(source))));
}

static void write_file(const Unit *unit, const Output *output, const char *path) {
  Text out = {0};
  if (string_ends_with(path, ".json"))
    report_json(&out, unit);
  else
    report_html(&out, unit, output);
  file_protect(unit->file->name, path);
  file_write(path, &out);
}

void report_write_files(const Unit *unit, const Output *output, Strings destinations) {
  FOR_EACH(destination, destinations) {
    if (!string_ends_with(destination, "/")) {
      write_file(unit, output, destination);
      continue;
    }
    file_make_folders(destination);
    const char *stem = stem_in_folder(destination, unit->file->name);
    write_file(unit, output, format("%s.json", stem));
    write_file(unit, output, format("%s.html", stem));
  }
}
