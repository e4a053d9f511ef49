// Chooses the grid in which a wall's tiles are largest.

/**
 * Returns the grid for `count` tiles of one size, and the scale of the picture in each.
 * @param {number} count
 * @param {{ width: number, height: number }} room
 * @param {{ width: number, height: number }} tile Its size at a scale of 1.
 * @param {number} leastScale Rather than go below this, the grid grows past the room's height.
 */
export function bestGrid(count, room, tile, leastScale) {
  /** @param {number} columns */
  function gridOf(columns) {
    const rows = Math.ceil(count / columns);
    return { columns, rows, scale: Math.min(room.width / columns / tile.width, room.height / rows / tile.height) };
  }
  let best = gridOf(1);
  for (let columns = 2; columns <= count; columns++) {
    if (gridOf(columns).scale > best.scale) best = gridOf(columns);
  }
  if (best.scale >= leastScale) return { ...best, scrolls: false };
  const columns = Math.max(1, Math.min(count, Math.floor(room.width / tile.width / leastScale)));
  return { ...gridOf(columns), scale: room.width / columns / tile.width, scrolls: true };
}
