// The shapes of what the daemon sends. docs/http.md and docs/wire.md describe the fields.

/** @typedef {"warning" | "alarm"} Level */
/** @typedef {"high" | "low" | "silent" | "fault"} Cause */

/**
 * What travels with each frame.
 * @typedef {object} Header
 * @property {number} number
 * @property {boolean} alarm
 * @property {boolean} neverIdle
 * @property {boolean} game
 * @property {boolean} playing
 * @property {number} lastEvent
 * @property {number} sounds
 */

/** @typedef {{ channel: string, x: number, y: number, width: number, height: number }} GaugeArea */

/**
 * `steer`, `fire` and `back` say what those buttons do now, or are empty.
 * @typedef {{ name: string, playing: boolean, paused: boolean, over: boolean, steer: string, fire: string, back: string }} Game
 */

/**
 * @typedef {object} Status
 * @property {string} view What this viewer asked for.
 * @property {string} showing What that comes to now.
 * @property {string} span
 * @property {string} title
 * @property {string[]} pages
 * @property {GaugeArea[]} gauges
 * @property {Game | null} game
 * @property {{ level: Level | null, count: number, unacknowledged: number, warnings: number, unacknowledged_warnings: number }} alarms
 */

/** @typedef {{ start: string | null, paused: boolean, speed: number, position_ms: number, duration_ms: number }} Replay */

/** @typedef {{ min: number, max: number, step: number | null }} ValueRange */
/** @typedef {{ name: string, value: ValueRange | null, readback: string | null, confirm: boolean }} Control */
/** @typedef {{ name: string, sent: number | null, reading: Channel | null }} Command */

/**
 * @typedef {object} Bench
 * @property {string} theme
 * @property {boolean} file
 * @property {string | null} error
 * @property {boolean} can_control
 * @property {Editing | null} setup
 * @property {Control[]} controls
 * @property {{ active: boolean, name: string | null, error: string | null } | null} recording
 * @property {Replay | null} replay
 * @property {[purpose: string, command: string][]} to_try
 */

/**
 * @typedef {object} Channel
 * @property {string} name
 * @property {string | null} label
 * @property {number | null} value
 * @property {string | null} unit
 * @property {number | null} min
 * @property {number | null} max
 * @property {number} count
 * @property {number | null} age_ms
 * @property {"good" | "stale" | "fault"} quality
 * @property {number | null} decimals
 * @property {string | null} state
 * @property {Level | null} level
 * @property {number | null} tare
 * @property {boolean} can_tare
 * @property {boolean} disarmed
 * @property {number | null} shelved_ms
 * @property {{ when: string, limits: Record<string, number | null> } | null} limit_set
 * @property {Record<string, string | number | null>} settings
 * @property {boolean} hidden
 * @property {Record<string, any>} [keys]
 */

/**
 * @typedef {object} Alarm
 * @property {string} channel
 * @property {Level} level
 * @property {Cause} cause
 * @property {boolean} active
 * @property {boolean} acknowledged
 * @property {boolean} latched
 * @property {boolean} first_out
 * @property {string} since
 * @property {string} level_since
 * @property {number | null} extreme
 * @property {string | null} extreme_at
 * @property {Side | null} other_side
 * @property {number} event
 * @property {string | null} label
 * @property {string | null} unit
 * @property {number | null} decimals
 * @property {string | null} detail
 */

/** @typedef {{ cause: Cause, level: Level, extreme: number | null, extreme_at: string | null }} Side */
/** @typedef {{ channel: string, label: string | null, until: string }} Shelf */

/**
 * @typedef {object} AlarmEvent
 * @property {number} number
 * @property {string} time
 * @property {string} channel
 * @property {"trip" | "clear" | "acknowledge" | "shelve" | "unshelve"} kind
 * @property {Level | null} level
 * @property {number | null} value
 */

/**
 * @typedef {object} Source
 * @property {string} name
 * @property {"udp" | "serial" | "stdin" | "mqtt" | "tcp" | "modbus" | "can"} kind
 * @property {string} address
 * @property {"waiting" | "receiving" | "lost" | "released" | "ended"} state
 * @property {string | null} detail
 * @property {number} rate
 * @property {string | null} format
 * @property {number} samples
 * @property {number} rejected
 * @property {number} dropped
 * @property {string} clock Where its samples get their times from, in words.
 * @property {string[]} lines
 * @property {{ record: string, reason: string }[]} rejects
 */

/**
 * @typedef {object} Editing
 * @property {boolean} open
 * @property {boolean} can_arrange
 * @property {string | null} path
 * @property {boolean} own
 * @property {string | null} recordings
 * @property {{ change: number, words: string } | null} undo
 */

/** @typedef {{ page: string | null, trend: boolean, channels: string[] }} Group */
/** @typedef {{ path: string, device: string, usb: string | null }} Port */
/** @typedef {{ name: string, table: string, keys: Record<string, any> | null, in_file: boolean, to: string | null }} SourceTable */
/** @typedef {{ sources: SourceTable[], commands: Record<string, any>[], ports: Port[] }} Setup */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string | null} name
 * @property {string} started
 * @property {string | null} ended
 * @property {boolean} active
 * @property {"pass" | "fail" | null} verdict
 * @property {string | null} reason
 * @property {string} report
 * @property {string} csv
 * @property {string | null} plot
 */

export {};
