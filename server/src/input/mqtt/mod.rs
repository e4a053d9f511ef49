//! The MQTT transport: subscribes to a broker on a thread of its own, and reconnects after a loss.
//!
//! Retained messages are skipped, because their age is unknown.

mod broker;
mod read;
mod settings;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use rumqttc::{AsyncClient, Event, Packet, QoS, SubAck, SubscribeFilter, SubscribeReasonCode};
use tokio::sync::oneshot;

use broker::Broker;
pub(super) use read::TABLE;
pub use settings::Mqtt;

use super::SourceKind;
use super::decoders::PacketOrigin;
use super::intake::{Intake, LinkState};
use super::source::{StartContext, Started, Transport};
use crate::base::threads::spawn;

/// How often a lost broker is tried.
const RETRY_EVERY: Duration = Duration::from_secs(1);

impl Transport for Mqtt {
    fn kind(&self) -> SourceKind {
        SourceKind::Mqtt
    }

    fn address(&self) -> String {
        Broker::at(&self.url)
            .map(|broker| broker.url())
            .unwrap_or_default()
    }

    fn default_name(&self) -> String {
        Broker::at(&self.url)
            .map(|broker| broker.host)
            .unwrap_or_default()
    }

    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        let broker = Broker::at(&self.url)?;
        let intake = Arc::new(startup.intake(self).starting_as(LinkState::Opening));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let runtime = runtime.map_err(|error| format!("cannot start an MQTT client: {error}"))?;
        let (stop, stopped) = oneshot::channel::<Infallible>();
        let client = Client {
            broker,
            source: self.clone(),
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
        Ok(Started::new(intake, stop))
    }
}

struct Client {
    broker: Broker,
    source: Mqtt,
    intake: Arc<Intake>,
}

impl Client {
    async fn stay_subscribed(&self) {
        loop {
            let Err(cause) = self.listen().await;
            self.intake.set_link(LinkState::Lost(cause));
            tokio::time::sleep(RETRY_EVERY).await;
        }
    }

    /// Runs one connection, from logging in until it is lost, and returns the cause.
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
        let mut has_heard = false;
        loop {
            match events
                .poll()
                .await
                .map_err(|error| self.broker.explain(&error))?
            {
                Event::Incoming(Packet::SubAck(answer)) => {
                    refusal = self.refusal_in(&answer);
                    self.intake.set_trouble(refusal.clone());
                    self.intake.set_link(LinkState::Open);
                }
                // The broker sets this flag only on what it had stored before we subscribed.
                Event::Incoming(Packet::Publish(message)) if message.retain => {
                    retained += 1;
                    let note = format!(
                        "retained messages passed over, their age being unknown: {retained}"
                    );
                    self.intake.set_trouble(refusal.clone().or(Some(note)));
                }
                // A broker may grant a subscription, and then pass on nothing that its ACL denies.
                Event::Incoming(Packet::PingResp) if !has_heard && retained == 0 => {
                    let note = "subscribed, but nothing has come. Check the topics, and that the \
                                broker's ACL lets this user read them";
                    self.intake
                        .set_trouble(refusal.clone().or(Some(note.to_owned())));
                }
                Event::Incoming(Packet::Publish(message)) => {
                    if !std::mem::replace(&mut has_heard, true) && retained == 0 {
                        self.intake.set_trouble(refusal.clone());
                    }
                    self.intake.read(|decoder, feed, now| {
                        decoder.packet(
                            &message.payload,
                            PacketOrigin::Topic(&message.topic),
                            now,
                            feed,
                        );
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
