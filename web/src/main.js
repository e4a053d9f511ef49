// The viewer's entry point: it creates the link and the display, and mounts every other part.

import { followAddress } from "./address.js";
import { mountAccess } from "./controls/access.js";
import { mountAlarmState } from "./controls/alarm-state.js";
import { mountScreenOnly } from "./controls/screen-only.js";
import { mountCommands } from "./controls/commands.js";
import { toast } from "./controls/dialogs.js";
import { mountGames } from "./controls/games.js";
import { guardControls } from "./controls/gesture.js";
import { mountKeys } from "./controls/keys.js";
import { mountKiosk } from "./controls/kiosk.js";
import { mountNavigation } from "./controls/navigation.js";
import { mountRecord } from "./controls/record.js";
import { mountReplay } from "./controls/replay.js";
import { mountSound } from "./controls/sound.js";
import { mountToolbar } from "./controls/toolbar.js";
import { mountHistory } from "./history/index.js";
import { Link } from "./link.js";
import { mountPanels } from "./panels/index.js";
import { startPolling } from "./polling.js";
import { mountRuns } from "./runs/index.js";
import { Display } from "./screen/display.js";
import { mountMarks } from "./screen/marks.js";
import { mountNarrow } from "./screen/narrow.js";
import { mountPointer } from "./screen/pointer.js";
import { mountSetup } from "./setup/index.js";
import { isOnWall, state, update } from "./state.js";
import { mountTesting } from "./testing/index.js";
import { Wall } from "./wall/index.js";

guardControls();

const link = new Link({
  frame(receiver) {
    display.show(receiver);
    wall.show(receiver);
    play.frame(receiver.header);
  },
  tiles: ({ status, receivers }, changed) => wall.showTiles(status, receivers, changed),
  refused(reason) {
    toast(reason, "failed");
    if (state.status) update({ view: state.status.view, span: state.status.span });
  },
});

const go = followAddress(link);
const play = mountGames(link, go);
const display = new Display(() => play.still());
const wall = new Wall();
const navigation = mountNavigation(link, go);
mountPointer(display, { ...navigation, open: (channel) => go(`channel/${channel}`) });
mountKeys(navigation);
mountNarrow(link);
mountMarks(link);
mountAccess(link);
mountScreenOnly();
mountKiosk(go);
mountToolbar(link, () => (isOnWall() ? wall : display).picture(), play.togglePause);
mountAlarmState(display);
mountSound();
mountCommands();
mountRecord(link);
mountReplay();
mountPanels(navigation.back);
mountHistory();
mountRuns();
mountSetup(go);
mountTesting();
startPolling();
link.connect();
