//! A subscription to an MQTT broker, kept up on a thread of its own.

mod broker;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use rumqttc::{AsyncClient, Event, Packet, QoS, SubAck, SubscribeFilter, SubscribeReasonCode};
use tokio::sync::oneshot;

use broker::Broker;

use super::intake::{Context, Intake, Link};
use super::{SourceKind, spawn};
use crate::config::MqttSource;

/// How often a lost broker is tried.
const RETRY_EVERY: Duration = Duration::from_secs(1);

/// An MQTT source that is running. Dropping it disconnects.
pub(super) struct Subscription {
    pub source: MqttSource,
    pub intake: Arc<Intake>,
    _stop: oneshot::Sender<Infallible>,
}

impl Subscription {
    pub fn start(context: &Context, source: &MqttSource) -> Result<Self, String> {
        let broker = Broker::at(&source.url)?;
        let name = source.name.as_deref().unwrap_or(&broker.host);
        let intake = Intake::new(
            context,
            name,
            SourceKind::Mqtt,
            &broker.url(),
            source.read.clone(),
        );
        let intake = Arc::new(intake.starting_as(Link::Opening));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let runtime = runtime.map_err(|error| format!("cannot start an MQTT client: {error}"))?;
        let (stop, stopped) = oneshot::channel();
        let client = Client {
            broker,
            source: source.clone(),
            intake: intake.clone(),
        };
        spawn("mqtt", move || {
            runtime.block_on(async {
                tokio::select! {
                    _ = stopped => {}
                    () = client.stay_subscribed() => {}
                }
            });
        })?;
        Ok(Self {
            source: source.clone(),
            intake,
            _stop: stop,
        })
    }
}

struct Client {
    broker: Broker,
    source: MqttSource,
    intake: Arc<Intake>,
}

impl Client {
    async fn stay_subscribed(&self) {
        loop {
            let Err(cause) = self.listen().await;
            self.intake.set_link(Link::Lost(cause));
            tokio::time::sleep(RETRY_EVERY).await;
        }
    }

    /// One connection, from logging in to its loss.
    async fn listen(&self) -> Result<Infallible, String> {
        let (client, mut events) = AsyncClient::new(self.broker.options(&self.source)?, 1);
        let topics = self.source.topics.iter();
        client
            .try_subscribe_many(
                topics.map(|topic| SubscribeFilter::new(topic.clone(), QoS::AtMostOnce)),
            )
            .map_err(|_| "topics must be one or more MQTT filters, such as \"bench/#\"")?;
        let mut refusal = None;
        let mut retained = 0_u64;
        loop {
            match events
                .poll()
                .await
                .map_err(|error| self.broker.explain(&error))?
            {
                Event::Incoming(Packet::SubAck(answer)) => {
                    refusal = self.refusal_in(&answer);
                    self.intake.set_trouble(refusal.clone());
                    self.intake.set_link(Link::Open);
                }
                // The broker sets this flag only on what it had stored before we subscribed.
                Event::Incoming(Packet::Publish(message)) if message.retain => {
                    retained += 1;
                    let note = format!(
                        "retained messages passed over, their age being unknown: {retained}"
                    );
                    self.intake.set_trouble(refusal.clone().or(Some(note)));
                }
                Event::Incoming(Packet::Publish(message)) => {
                    self.intake.read(|reader, feed, now| {
                        reader.message(&message.topic, &message.payload, now, feed);
                    })
                }
                _ => {}
            }
        }
    }

    fn refusal_in(&self, answer: &SubAck) -> Option<String> {
        let mut answers = self.source.topics.iter().zip(&answer.return_codes);
        let (topic, _) = answers.find(|(_, code)| **code == SubscribeReasonCode::Failure)?;
        Some(format!(
            "the broker refused the topic {topic:?}. Check this user's rights"
        ))
    }
}
