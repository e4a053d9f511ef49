//! The routes that return the current frame of a view: as a PNG image, as text or as JSON.

use std::ops::RangeInclusive;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::Frame;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

use super::access::Grant;
use super::error::{ApiError, QueryParams};
use super::slow_work::Slow;
use super::state::{AppState, SharedState};
use crate::model::bench::Span;
use crate::screen::views;

/// The allowed values of `scale`. The largest fills the width of a 4K display.
const SCALES: RangeInclusive<u32> = 1..=12;

#[derive(Deserialize)]
pub(super) struct ViewQuery {
    #[serde(default)]
    pub view: String,
    #[serde(default)]
    pub span: Span,
    #[serde(default, deserialize_with = "interval")]
    pub rotate: Option<Duration>,
    /// Whether a WebSocket waits for a page or a channel that does not exist yet, instead of being
    /// refused.
    #[serde(default)]
    pub wait: bool,
    #[serde(default, deserialize_with = "size")]
    pub size: Grid,
    scale: Option<u32>,
}

impl ViewQuery {
    fn frame(&self, state: &AppState, grant: &Grant) -> Result<Frame, ApiError> {
        let audience = grant.audience();
        Ok(state
            .hub
            .frame(&self.view, self.span, self.size, audience)?)
    }
}

fn size<'de, D: Deserializer<'de>>(query: D) -> Result<Grid, D::Error> {
    String::deserialize(query)?
        .parse()
        .map_err(D::Error::custom)
}

fn interval<'de, D: Deserializer<'de>>(query: D) -> Result<Option<Duration>, D::Error> {
    humantime::parse_duration(&String::deserialize(query)?)
        .map(Some)
        .map_err(|_| D::Error::custom("write a time with its unit, such as 15s or 2m"))
}

pub(super) async fn png(
    slow_work: Slow,
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
    QueryParams(wanted): QueryParams<ViewQuery>,
) -> Result<impl IntoResponse, ApiError> {
    let scale = wanted.scale.unwrap_or(1);
    if !SCALES.contains(&scale) {
        return Err(ApiError::bad_request(format!(
            "scale must be from {} to {}",
            SCALES.start(),
            SCALES.end()
        )));
    }
    let frame = wanted.frame(&state, &grant)?;
    slow_work
        .answer("image/png", move || {
            Ok(views::png(&frame, wanted.size, scale))
        })
        .await
}

pub(super) async fn text(
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
    QueryParams(wanted): QueryParams<ViewQuery>,
) -> Result<String, ApiError> {
    let frame = wanted.frame(&state, &grant)?;
    Ok(views::text(&frame, wanted.size))
}

/// A frame as `/api/screen` returns it.
#[derive(Serialize, TS)]
pub(super) struct Registers {
    codes: Vec<u8>,
    colors: Vec<u8>,
    charset: Vec<u8>,
    palette: Vec<[u8; 3]>,
    background: u8,
    multicolor: bool,
    shared_colors: [u8; 2],
    sprites: Vec<SpriteRegisters>,
    scroll: ScrollRegisters,
}

#[derive(Serialize, TS)]
struct SpriteRegisters {
    number: usize,
    x: i16,
    y: i16,
    color: u8,
    behind: bool,
    bitmap: Vec<u8>,
}

#[derive(Serialize, TS)]
struct ScrollRegisters {
    first_row: u8,
    end_row: u8,
    offset: u8,
}

pub(super) async fn registers(
    State(state): SharedState,
    Extension(grant): Extension<Grant>,
    QueryParams(wanted): QueryParams<ViewQuery>,
) -> Result<Json<Registers>, ApiError> {
    let frame = wanted.frame(&state, &grant)?;
    let sprites = frame
        .sprites
        .iter()
        .enumerate()
        .filter_map(|(number, sprite)| {
            let sprite = sprite.as_ref()?;
            Some(SpriteRegisters {
                number,
                x: sprite.x,
                y: sprite.y,
                color: sprite.color,
                behind: sprite.behind,
                bitmap: sprite.bitmap.as_flattened().to_vec(),
            })
        });
    Ok(Json(Registers {
        codes: frame.codes.to_vec(),
        colors: frame.colors.to_vec(),
        charset: frame.charset.as_flattened().to_vec(),
        palette: frame.palette.to_vec(),
        background: frame.background,
        multicolor: frame.multicolor,
        shared_colors: frame.shared_colors,
        sprites: sprites.collect(),
        scroll: ScrollRegisters {
            first_row: frame.scroll.first_row,
            end_row: frame.scroll.end_row,
            offset: frame.scroll.offset,
        },
    }))
}
