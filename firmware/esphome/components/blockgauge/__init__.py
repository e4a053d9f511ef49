"""Shows a Blockgauge daemon's screen on an ESPHome display, and sends its buttons and touches back."""

from typing import Any

import esphome.codegen as cg
import esphome.config_validation as cv
import esphome.final_validate as fv
from esphome.components import binary_sensor, display, ota, socket, touchscreen
from esphome.components.const import BYTE_ORDER_LITTLE, CONF_COLOR_DEPTH
from esphome.const import CONF_DISPLAY_ID, CONF_ID, CONF_KEY, CONF_PLATFORM, CONF_PORT, PLATFORM_ESP32, PLATFORM_HOST
from esphome.core import CORE, CoroPriority, coroutine_with_priority

DEPENDENCIES = ["display", "network"]
AUTO_LOAD = ["hmac_sha256", "socket"]

# Each button's bit in the protocol.
BUTTONS = {"left": 1, "right": 2, "fire": 8, "back": 16}

# A configuration that a schema has checked.
Config = dict[str, Any]

Panel = cg.esphome_ns.namespace("blockgauge").class_("Panel", cg.Component)


def validate_key(value: object) -> str:
    key: str = cv.string_strict(value)
    if not 16 <= len(key.encode()) <= 64:
        raise cv.Invalid("The key must have 16 to 64 bytes. Make one with `openssl rand -hex 16`")
    return key


def find_display(everything: Any, config: Config) -> Config:
    """Returns the configuration of the display that the component draws on."""
    screens: list[Config] = everything["display"]
    return next(screen for screen in screens if screen[CONF_ID].id == config[CONF_DISPLAY_ID].id)


def validate_display(config: Config) -> None:
    screen = display.get_display_metadata(config[CONF_DISPLAY_ID])
    if screen.has_writer:
        raise cv.Invalid("Blockgauge draws this display. Remove its lambda, pages, auto_clear_enabled or test card")
    if screen.draw_rounding > 1:
        raise cv.Invalid("Blockgauge cannot use a display whose draw_rounding is over 1")
    # Without its buffer, this driver neither converts colours nor rotates in software.
    driver = find_display(fv.full_config.get(), config)
    if driver[CONF_PLATFORM] == "mipi_spi":
        if not driver[CONF_COLOR_DEPTH].startswith("16"):
            raise cv.Invalid("Blockgauge sends 16-bit colours. Remove the display's color_depth")
        if screen.rotation and not screen.has_hardware_rotation:
            raise cv.Invalid("This display cannot rotate without a frame buffer. Remove its rotation or transform")


CONFIG_SCHEMA = cv.All(
    cv.Schema(
        {
            cv.GenerateID(): cv.declare_id(Panel),
            cv.GenerateID(CONF_DISPLAY_ID): cv.use_id(display.Display),
            cv.Required(CONF_KEY): cv.sensitive(validate_key),
            cv.Optional(CONF_PORT, default=4026): cv.port,
            cv.Optional(touchscreen.CONF_TOUCHSCREEN_ID): cv.use_id(touchscreen.Touchscreen),
            **{cv.Optional(name): cv.use_id(binary_sensor.BinarySensor) for name in BUTTONS},
        }
    ).extend(cv.COMPONENT_SCHEMA),
    cv.only_on([PLATFORM_ESP32, PLATFORM_HOST]),
    cv.require_esphome_version(2026, 10, 0),
    socket.consume_sockets(1, "blockgauge", socket.SocketType.TCP_LISTEN),
    # The peers that may wait to prove the key, and one that has just been accepted.
    socket.consume_sockets(4, "blockgauge"),
)

FINAL_VALIDATE_SCHEMA = validate_display


# The priority puts this before the display's own code generation.
@coroutine_with_priority(CoroPriority.APPLICATION)
async def to_code(config: Config) -> None:
    display_id = config[CONF_DISPLAY_ID]
    # A driver turns on its test card, and a buffer for it, when the display has no lambda.
    find_display(CORE.config, config).pop(display.CONF_SHOW_TEST_CARD, None)
    is_big_endian = display.get_display_metadata(display_id).byte_order != BYTE_ORDER_LITTLE

    target = await cg.get_variable(display_id)
    panel = cg.new_Pvariable(config[CONF_ID], target, is_big_endian, config[CONF_KEY])
    await cg.register_component(panel, config)
    cg.add(panel.set_port(config[CONF_PORT]))
    for name, bit in BUTTONS.items():
        if name in config:
            cg.add(panel.add_button(await cg.get_variable(config[name]), bit))
    if touch_id := config.get(touchscreen.CONF_TOUCHSCREEN_ID):
        touch = await cg.get_variable(touch_id)
        cg.add(touch.register_listener(panel))
    if "ota" in CORE.loaded_integrations:
        ota.request_ota_state_listeners()
