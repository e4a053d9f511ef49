// Generated from the daemon's response types. Do not edit, but run:
// UPDATE_TYPES=1 cargo test --workspace --lib typescript

export type Acknowledged = {
  acknowledged: number,
};

export type ActiveLimitSet = {
  when: string,
  limits: Limits,
};

export type AlarmEvent = {
  number: number,
  time: string,
  channel: string,
  kind: EventKind,
  level: Level | null,
  cause: Cause | null,
  value: number | null,
  unit: string | null,
};

export type AlarmPeriod = {
  channel: string,
  level: Level,
  cause: Cause,
  from_ms: number,
  to_ms: number | null,
};

export type AlarmStatus = {
  level: Level | null,
  count: number,
  unacknowledged: number,
  warnings: number,
  unacknowledged_warnings: number,
};

export type BandPoint = [number, number | null, number | null];

export type Bench = {
  title: string | null,
  theme: string,
  file: boolean,
  error: string | null,
  full: boolean,
  can_control: boolean,
  setup: Editing | null,
  commands: Array<string>,
  controls: Array<Control>,
  recording: Recording | null,
  to_try: Array<[string, string]>,
  replay: Replay | null,
};

export type CanMessage = {
  source: string,
  name: string,
  channels: Array<string>,
};

export type CatalogChannel = {
  name: string,
  label: string | null,
  unit: string | null,
  first_ms: number,
  last_ms: number,
};

export type Cause = "high" | "low" | "silent" | "fault";

export type Channel = {
  name: string,
  value: number | null,
  unit: string | null,
  refused_unit: string | null,
  min: number | null,
  max: number | null,
  count: number,
  age_ms: number | null,
  quality: Quality,
  label: string | null,
  decimals: number | null,
  state: string | null,
  level: Level | null,
  tare: number | null,
  can_tare: boolean,
  disarmed: boolean,
  shelved_ms: number | null,
  settings: Record<string, string | number | null>,
  limit_set: ActiveLimitSet | null,
  hidden: boolean,
  keys?: Record<string, any>,
};

export type ChannelPlot = {
  name: string,
  unit: string | null,
  label: string | null,
  min: Array<number | null>,
  max: Array<number | null>,
  count: number,
  mean: number | null,
  change: number | null,
  faults: Array<number>,
  thinned: Array<number>,
  limits: Limits,
  limit_changes: Array<LimitChange>,
  states: Array<[number, string]> | null,
  decimals: number | null,
  scale: Scale,
  before: [number, number | null] | null,
  after: [number, number | null] | null,
  gap_ms: number,
  samples: RawSamples | null,
  apart: Array<ChannelPlot>,
};

export type ChannelSpectrum = {
  name: string,
  label: string | null,
  unit: string | null,
  rate: number | null,
  hz: Array<number>,
  rms: Array<number>,
  peak_hz: number | null,
  peak_rms: number | null,
  error: string | null,
};

export type ChannelStatistics = {
  name: string,
  unit: string | null,
  std: number | null,
  rms: number | null,
  error: string | null,
};

export type ChannelTolerance = {
  channel: string,
  unit: string | null,
  margin: number,
  least_margin: number,
  slack: number,
};

export type ChannelXy = {
  name: string,
  label: string | null,
  unit: string | null,
  x: Array<number | null>,
  y: Array<number | null>,
  joined: boolean,
  error: string | null,
};

export type CommandMark = {
  name: string,
  value: number | null,
  elapsed_ms: number,
};

export type CommandStatus = {
  name: string,
  sent: number | null,
  reading: Channel | null,
};

export type Conflict = {
  channel: string,
  senders: [string, string],
};

export type Control = {
  name: string,
  value: {
  min: number; max: number; step: number | null } | null,
  readback: string | null,
  confirm: boolean,
};

export type EditOutcome = {
  saved: boolean,
};

export type Editing = {
  open: boolean,
  can_arrange: boolean,
  path: string | null,
  own: boolean,
  recordings: string | null,
  undo: UndoableEdit | null,
};

export type EnvelopeOutcome = {
  file: string | null,
  channels: Array<ChannelTolerance>,
  warnings: Array<string>,
  preview: EnvelopePreview | null,
};

export type EnvelopePreview = {
  bands: Array<PreviewedBand>,
  trials: Array<EnvelopeTrial>,
  untried: number,
};

export type EnvelopeTrial = {
  id: string,
  name: string | null,
  started: string,
  verdict: VerdictKind | null,
  failure: string | null,
};

export type ErrorBody = {
  error: string,
  views?: Array<string>,
};

export type EventKind = "trip" | "clear" | "acknowledge" | "shelve" | "unshelve";

export type ExportProgress = {
  stage: ExportStage,
  fraction: number,
  error: string | null,
};

export type ExportStage = "reading" | "writing" | "done" | "failed";

export type ExpressionCheck = {
  "value": number | null } | {
  "warning": string } | {
  "error": string };

export type Failure = {
  step: string,
  name: string,
  limit: string | null,
};

export type FailureCount = {
  count: number,
  step: string,
  name: string,
  limit: string | null,
};

export type ForwardStatus = {
  host: string,
  error: string | null,
  thinned: number,
};

export type GameStatus = {
  name: string,
  playing: boolean,
  paused: boolean,
  over: boolean,
  steer: string,
  fire: string,
  back: string,
};

export type Group = {
  page: string | null,
  trend: boolean,
  kind: "channels" | "trend" | "spectrum" | "xy",
  channels: Array<string>,
  keys: Record<string, any> | null,
};

export type HistoryCatalog = {
  now_ms: number,
  first_ms: number | null,
  last_ms: number | null,
  start_ms?: number,
  channels: Array<CatalogChannel>,
};

export type HistoryEvent = {
  time_ms: number,
  kind: EventKind | "command" | "clock",
  channel: string | null,
  level: Level | null,
  cause: Cause | null,
  value: number | null,
  unit: string | null,
  name: string | null,
};

export type HistoryEvents = {
  events: Array<HistoryEvent>,
  alarms: Array<AlarmPeriod>,
  truncated: boolean,
};

export type HistoryFound = {
  time: string | null,
  time_ms: number | null,
  resume: string | null,
};

export type HistoryPlot = {
  from: string,
  to: string,
  from_ms: number,
  to_ms: number,
  now_ms: number,
  channels: Array<ChannelPlot>,
  unknown: Array<string>,
};

export type HistorySpectrum = {
  channels: Array<ChannelSpectrum>,
};

export type HistoryStatistics = {
  channels: Array<ChannelStatistics>,
};

export type HistoryStats = {
  bytes: number,
  thinned: number,
  error: string | null,
};

export type HistoryXy = {
  label: string | null,
  unit: string | null,
  channels: Array<ChannelXy>,
};

export type Level = "warning" | "alarm";

export type LimitChange = {
  time_ms: number,
  limits: Limits,
};

export type Limits = {
  alarm_low: number | null,
  warn_low: number | null,
  warn_high: number | null,
  alarm_high: number | null,
};

export type LimitsFrom = {
  from: number,
  low: number | null,
  high: number | null,
};

export type ListedAlarm = {
  channel: string,
  level: Level,
  cause: Cause,
  active: boolean,
  acknowledged: boolean,
  latched: boolean,
  first_out: boolean,
  since: string,
  extreme: number | null,
  event: number,
  level_since: string,
  extreme_at: string | null,
  other_side: {
  cause: Cause; level: Level; extreme: number | null; extreme_at: string | null } | null,
  unit: string | null,
  decimals: number | null,
  label: string | null,
  detail: string | null,
};

export type Measurement = {
  step: string,
  name: string,
  at: number | null,
  cycle: number | null,
  value: number | null,
  unit: string | null,
  low: number | null,
  high: number | null,
  result: VerdictKind,
  reason: string | null,
};

export type MeasurementSummary = {
  test: string | null,
  step: string,
  name: string,
  at: number | null,
  unit: string | null,
  low: number | null,
  high: number | null,
  limits_changed: boolean,
  count: number,
  mean: number | null,
  stddev: number | null,
  min: number | null,
  max: number | null,
  cpk: number | null,
  ppk: number | null,
  few_units: boolean,
  caveat: string | null,
};

export type MeasurementValues = {
  values: Array<number>,
  runs: Array<number>,
  limits: Array<LimitsFrom>,
  test: string | null,
  step: string,
  name: string,
  at: number | null,
  unit: string | null,
  low: number | null,
  high: number | null,
  limits_changed: boolean,
  count: number,
  mean: number | null,
  stddev: number | null,
  min: number | null,
  max: number | null,
  cpk: number | null,
  ppk: number | null,
  few_units: boolean,
  caveat: string | null,
};

export type Note = {
  id: string,
  text: string,
  run: string | null,
  time: string | null,
  written: string,
};

export type PlottedBand = {
  channel: string,
  points: Array<BandPoint>,
};

export type PreviewChannel = {
  name: string,
  value: number | null,
  unit: string | null,
  quality: Quality,
};

export type PreviewStatus = {
  source: SourceReport | null,
  channels: Array<PreviewChannel>,
  conflicts: Array<SharedName>,
  bytes: Array<string>,
  stream: boolean,
  borrows: boolean,
};

export type PreviewedBand = {
  mean: Array<[number, number]>,
  channel: string,
  step: string,
  at: number | null,
  unit: string | null,
  points: Array<BandPoint>,
};

export type Quality = "good" | "stale" | "fault";

export type RawReading = {
  raw: number,
  min: number,
  max: number,
  samples: number,
  unit: string | null,
};

export type RawSamples = {
  time_ms: Array<number>,
  value: Array<number | null>,
};

export type Recording = {
  active: boolean,
  name: string | null,
  written: number,
  unwritten: number,
  error: string | null,
};

export type RecordingResponse = {
  files: string | null,
  verdict: VerdictKind | null,
  reason?: string,
  id?: string,
  active: boolean,
  name: string | null,
  written: number,
  unwritten: number,
  error: string | null,
};

export type Region = {
  channel: string,
  x: number,
  y: number,
  width: number,
  height: number,
};

export type Registers = {
  codes: Array<number>,
  colors: Array<number>,
  charset: Array<number>,
  palette: Array<[number, number, number]>,
  background: number,
  multicolor: boolean,
  shared_colors: [number, number],
  sprites: Array<SpriteRegisters>,
  scroll: ScrollRegisters,
};

export type Reject = {
  record: string,
  reason: string,
};

export type Replay = {
  start: string | null,
  paused: boolean,
  speed: number,
  position_ms: number,
  duration_ms: number,
};

export type Run = {
  name: string | null,
  test: string | null,
  fields: { [key in string]: string },
  active: boolean,
  verdict: VerdictKind | null,
  reason: string | null,
  id: string,
  started: string,
  ended: string | null,
  samples: number | null,
  report: string,
  csv: string,
  plot: string | null,
};

export type RunChannel = {
  name: string,
  label: string | null,
  unit: string | null,
};

export type RunDetails = {
  id: string,
  started: string,
  ended: string | null,
  samples: number | null,
  report: string,
  csv: string,
  plot: string | null,
};

export type RunMark = {
  id: string,
  name: string | null,
  verdict: VerdictKind | null,
  started: string,
  ended: string | null,
  active: boolean,
};

export type RunMarks = {
  runs: Array<RunMark>,
  notes: Array<Note>,
};

export type RunOutline = {
  start_ms: number,
  length_ms: number,
  channels: Array<RunChannel>,
  steps: Array<StepMark>,
  commands: Array<CommandMark>,
  bands: Array<PlottedBand>,
};

export type RunRecord = {
  measurements: Array<Measurement>,
  checks: Array<Measurement>,
  failures: Array<Failure>,
  subjects: RunSubjects,
  notes: Array<Note>,
  channels: Array<string>,
  history: string | null,
  name: string | null,
  test: string | null,
  fields: { [key in string]: string },
  active: boolean,
  verdict: VerdictKind | null,
  reason: string | null,
  id: string,
  started: string,
  ended: string | null,
  samples: number | null,
  report: string,
  csv: string,
  plot: string | null,
};

export type RunSubjects = {
  measured: Array<string>,
  failed: Array<string>,
  swept: { [key in string]: string },
};

export type RunTally = {
  runs: number,
  passed: number,
  failed: number,
  incomplete: number,
  unjudged: number,
};

export type RunTrigger = {
  elapsed_ms: number | null,
};

export type RunsSummary = {
  tests: Array<string>,
  runs: number,
  unnamed: number,
  pending: number,
  failures: Array<FailureCount>,
  measurements: Array<MeasurementSummary>,
  units: number,
  passed_first: number,
  passed_finally: number,
  first_pass_yield: number | null,
  final_yield: number | null,
};

export type Scale = "linear" | "log";

export type ScrollRegisters = {
  first_row: number,
  end_row: number,
  offset: number,
};

export type ServerMessage = {
  "type": "status" } & Status | {
  "type": "wall" } & WallStatus | {
  "type": "heartbeat",
  clock_ms: number,
} | {
  "type": "refused",
  reason: string,
};

export type SetupTables = {
  sources: Array<SourceTable>,
  commands: Array<Record<string, any>>,
  tests: Array<Record<string, any>>,
  ports: Array<{
  path: string; device: string; usb: string | null }>,
};

export type SharedName = {
  channel: string,
  source: string,
};

export type ShelvedChannel = {
  channel: string,
  label: string | null,
  until: string,
};

export type SourceKind = "udp" | "serial" | "stdin" | "mqtt" | "tcp" | "modbus" | "can";

export type SourceReport = {
  name: string,
  kind: SourceKind,
  address: string,
  state: SourceState,
  detail: string | null,
  rate: number,
  format: string | null,
  samples: number,
  rejected: number,
  reasons: { [key in string]: number },
  dropped: number,
  buffer_bytes: number | null,
  lines: Array<string>,
  rejects: Array<Reject>,
  words: { [key in string]: Array<string> },
  clock: string,
};

export type SourceState = "waiting" | "receiving" | "lost" | "released" | "ended";

export type SourceTable = {
  name: string,
  table: string,
  keys: Record<string, any> | null,
  in_file: boolean,
  to: string | null,
};

export type SpriteRegisters = {
  number: number,
  x: number,
  y: number,
  color: number,
  behind: boolean,
  bitmap: Array<number>,
};

export type StartedTest = {
  id: string,
};

export type Stats = {
  samples: number,
  rejected: number,
  dropped: number,
  unwritten: number,
  history: HistoryStats | null,
  forward: Array<ForwardStatus>,
  viewers: number,
  games: number,
  frames: number,
  channels: number,
  evicted: number,
  conflicts: Array<Conflict>,
  refused: { [key in string]: number },
  uptime_ms: number,
  sources: Array<SourceReport>,
};

export type Status = {
  view: string,
  showing: string,
  span: string,
  size?: string,
  title: string,
  pages: Array<string>,
  gauges: Array<Region>,
  game: GameStatus | null,
  alarms: AlarmStatus,
  test?: TestStatus,
};

export type StepMark = {
  name: string,
  at: number | null,
  elapsed_ms: number,
};

export type TareOffset = {
  tare: number | null,
};

export type TestPhase = "resume" | "send" | "ask" | "until" | "settle" | "hold" | "finally" | "done";

export type TestQuestion = {
  number: number,
  text: string,
};

export type TestState = {
  id: string,
  test: string,
  name: string | null,
  fields: { [key in string]: string },
  step: string,
  index: number,
  at: number | null,
  cycle: number,
  cycles: number,
  phase: TestPhase,
  progress: number,
  question: TestQuestion | null,
  steps: Array<TestStep>,
  measurements: Array<Measurement>,
  problems: Array<Measurement>,
  reason: string | null,
};

export type TestStatus = {
  question: number | null,
};

export type TestStep = {
  name: string,
  state: TestStepState,
};

export type TestStepState = "waiting" | "running" | "done" | "failed" | "incomplete" | "skipped";

export type TestSummary = {
  name: string,
  fields: Array<string>,
  steps: Array<string>,
  envelope: string | null,
};

export type Tests = {
  tests: Array<TestSummary>,
  fields: { [key in string]: string },
  running: TestState | null,
  last: TestState | null,
  refusal: string | null,
  finally_pending: boolean,
};

export type TileStatus = {
  page: string,
  alarms: AlarmStatus,
};

export type UndoableEdit = {
  change: number,
  words: string,
};

export type UnitRun = {
  id: string,
  name: string | null,
  started: string,
};

export type UnitValues = {
  runs: Array<UnitRun>,
  measurements: Array<MeasurementValues>,
};

export type VerdictKind = "pass" | "unjudged" | "incomplete" | "fail";

export type WallStatus = {
  tiles: Array<TileStatus>,
  left_out: number,
};
