// runtime/cpu/touch_table.c: compares dense spans through a table with one owner for each cell of memory.
// First every writer puts its name in its cells; then everyone looks. Of two writers of a cell, at least one finds the
// other's name, so plain stores are enough.
#include "runtime/cpu/touches.h"

typedef struct OwnerTable {
  const Cluster *cluster;
  uint32_t *owners; // 0 where nothing is written
  int shift;
  bool has_conflict;
} OwnerTable;

static inline uint32_t *first_cell(const OwnerTable *table, const Span *span) {
  return table->owners + ((span->low - table->cluster->outline.low) >> table->shift);
}

static void claim_cells(long index, void *context) {
  const OwnerTable table = *(OwnerTable *)context;
  const Stream stream = *table.cluster->streams[index];
  for (const Span *span = stream.spans; stream.is_write && span < stream.spans + stream.count; span++) {
    uint32_t *cells = first_cell(&table, span);
    for (uint32_t i = 0; i < span->size >> table.shift; i++)
      __atomic_store_n(&cells[i], span->owner, __ATOMIC_RELAXED);
  }
}

static void look_for_strangers(long index, void *context) {
  OwnerTable *table = context;
  const Stream *stream = table->cluster->streams[index];
  bool has_conflict = false;
  for (const Span *span = stream->spans; span < stream->spans + stream->count; span++) {
    const uint32_t *cells = first_cell(table, span);
    for (uint32_t i = 0; i < span->size >> table->shift; i++)
      has_conflict |= cells[i] != 0 && cells[i] != span->owner;
  }
  if (has_conflict)
    __atomic_store_n(&table->has_conflict, true, __ATOMIC_RELAXED);
}

bool prange_owner_table_agrees(prange_run *run, const Cluster *cluster) {
  const Outline *outline = &cluster->outline;
  OwnerTable table = {.cluster = cluster, .shift = outline_cell_shift(outline)};
  // Only readers look at cells that nobody has claimed.
  table.owners = prange_reserve(run, (outline->high - outline->low) >> table.shift, sizeof(uint32_t), outline->reads);
  if (!table.owners)
    return false;
  prange_for_each(run->threads, cluster->stream_count, claim_cells, &table);
  prange_for_each(run->threads, cluster->stream_count, look_for_strangers, &table);
  return !table.has_conflict;
}
