import esphome.codegen as cg
import esphome.config_validation as cv
from esphome.components import touchscreen

Finger = cg.esphome_ns.namespace("finger").class_("Finger", touchscreen.Touchscreen)
CONFIG_SCHEMA = touchscreen.TOUCHSCREEN_SCHEMA.extend({cv.GenerateID(): cv.declare_id(Finger)})


async def to_code(config):
    await touchscreen.register_touchscreen(cg.new_Pvariable(config["id"]), config)
