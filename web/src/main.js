// Joins the viewer's parts.

import { followAddress } from "./address.js";
import { mountAccess } from "./controls/access.js";
import { mountAlarmState } from "./controls/alarm-state.js";
import { mountAlone } from "./controls/alone.js";
import { mountCommands } from "./controls/commands.js";
import { toast } from "./controls/dialogs.js";
import { guardControls } from "./controls/gesture.js";
import { mountKeys } from "./controls/keys.js";
import { mountKiosk } from "./controls/kiosk.js";
import { mountNavigation } from "./controls/navigation.js";
import { mountReplay } from "./controls/replay.js";
import { mountSound } from "./controls/sound.js";
import { mountToolbar } from "./controls/toolbar.js";
import { find } from "./dom.js";
import { mountHistory } from "./history/index.js";
import { Link } from "./link.js";
import { mountPanels } from "./panels/index.js";
import { mount as mountPlay } from "./play/index.js";
import { startPolling } from "./polling.js";
import { Display } from "./screen/display.js";
import { mountMarks } from "./screen/marks.js";
import { mountPointer } from "./screen/pointer.js";
import { isLinked, state, update, watch } from "./state.js";

guardControls();

const link = new Link({
  frame(receiver) {
    display.show(receiver);
    play.frame(receiver.header);
  },
  refused(reason) {
    toast(reason, "failed");
    if (state.status) update({ view: state.status.view, span: state.status.span });
  },
});

const play = mountPlay({ screen: find("#screen"), pad: find("#pad"), send: (message) => link.send(message) });
watch(["status"], () => state.status && play.status(state.status));
watch(["link"], () => play.link(isLinked()));
watch(["audio"], () => play.sound(state.audio));

const display = new Display(() => play.still());
const go = followAddress(link);
const navigation = mountNavigation(link, go);
mountPointer(display, { ...navigation, open: (channel) => go(`channel/${channel}`) });
mountKeys(navigation);
mountMarks(link);
mountAccess(link);
mountAlone();
mountKiosk(go);
mountToolbar(link, display);
mountAlarmState(display);
mountSound();
mountCommands();
mountReplay();
mountPanels(navigation.back);
mountHistory();
startPolling();
link.connect();
