//! A real Mosquitto on free loopback ports, with a login and a private certificate authority.

use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};

use tempfile::TempDir;

use crate::support::until;

pub const USER: &str = "bench";
pub const PASSWORD: &str = "c0rrect-horse";

pub struct Broker {
    folder: TempDir,
    process: Option<Child>,
    pub port: u16,
    pub tls_port: u16,
}

impl Broker {
    /// A broker that is set up and not yet running. Its certificate is for `localhost`.
    pub fn prepare() -> Self {
        let ports = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [port, tls_port] = ports.map(|listener| listener.local_addr().unwrap().port());
        let broker = Self {
            folder: TempDir::new().unwrap(),
            process: None,
            port,
            tls_port,
        };
        let certificate = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
        broker.run(
            "openssl",
            &format!("{certificate} -subj /CN=authority -keyout ca.key -out ca.pem"),
        );
        broker.run(
            "openssl",
            &format!(
                "{certificate} -subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
                 -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost"
            ),
        );
        broker.run(
            "mosquitto_passwd",
            &format!("-c -b passwords {USER} {PASSWORD}"),
        );
        // `user` matters only to root, whom Mosquitto would turn into a user that cannot read the folder.
        let settings = format!(
            "user root\npassword_file passwords\nlistener {port} 127.0.0.1\n\
             listener {tls_port} 127.0.0.1\ncertfile server.pem\nkeyfile server.key\n"
        );
        fs::write(broker.path("mosquitto.conf"), settings).unwrap();
        broker
    }

    pub fn running() -> Self {
        let mut broker = Self::prepare();
        broker.start();
        broker
    }

    /// Gives it a certificate of X.509 version 1, as many guides still do.
    pub fn use_old_certificate(&self) {
        // Newer OpenSSL makes version 3 unless told, and older does not know the flag.
        let help = self
            .command("openssl")
            .args(["req", "-help"])
            .output()
            .unwrap();
        let knows_flag =
            String::from_utf8_lossy(&[help.stdout, help.stderr].concat()).contains("-x509v1");
        let version = if knows_flag { "-x509v1" } else { "-x509" };
        fs::write(self.path("bare.cnf"), "").unwrap();
        let signed = "-subj /CN=localhost -key server.key -out server.pem -CA ca.pem -CAkey ca.key";
        self.run(
            "openssl",
            &format!("req {version} -config bare.cnf {signed}"),
        );
    }

    /// Lets the user publish and not read.
    pub fn deny_reading(&self) {
        fs::write(self.path("acl"), format!("user {USER}\ntopic write #\n")).unwrap();
        let settings = fs::read_to_string(self.path("mosquitto.conf")).unwrap();
        fs::write(
            self.path("mosquitto.conf"),
            format!("acl_file acl\n{settings}"),
        )
        .unwrap();
    }

    pub fn start(&mut self) {
        let log = File::create(self.path("log")).unwrap();
        let process = self
            .command("mosquitto")
            .args(["-c", "mosquitto.conf"])
            .stderr(log)
            .spawn();
        self.process = Some(process.expect("this suite needs Mosquitto"));
        until("the broker", || {
            TcpStream::connect(("127.0.0.1", self.tls_port)).is_ok()
        });
    }

    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    /// Returns once the broker has the message.
    pub fn publish(&self, topic: &str, payload: &str, flags: &str) {
        fs::write(self.path("payload"), payload).unwrap();
        let login = format!("-h 127.0.0.1 -p {} -u {USER} -P {PASSWORD}", self.port);
        self.run(
            "mosquitto_pub",
            &format!("{login} -q 1 -t {topic} -f payload {flags}"),
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        command.current_dir(&self.folder).env("PATH", path);
        command
    }

    fn run(&self, program: &str, words: &str) {
        let output = self
            .command(program)
            .args(words.split_whitespace())
            .output();
        let output = output.unwrap_or_else(|error| panic!("this suite needs {program}: {error}"));
        assert!(
            output.status.success(),
            "{program}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.stop();
    }
}
