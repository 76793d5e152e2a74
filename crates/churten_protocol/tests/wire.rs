//! Whatever is sent arrives the same, and nothing that arrives can crash the reader.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};

use churten_protocol::packet::{Unpacker, pack};
use churten_protocol::{Answer, Frame, FrameReader, Kind, Lane, Reply, decode, encode};
use churten_value::{BigInt, Date, DateTime, Map, Text, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn scalar() -> impl Strategy<Value = Value> {
    let date = (1..9999i16, 1..12i8, 1..28i8).prop_map(|(year, month, day)| Date::constant(year, month, day));
    let moment = (date.clone(), 0..24i8, 0..999_999i32, prop::option::of(-50_000..50_000));
    prop_oneof![
        Just(Value::None),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<i128>().prop_map(|number| BigInt::from(number).into()),
        any::<f64>().prop_map(Value::Float),
        any::<Vec<u8>>().prop_map(|bytes| Value::Str(Text::from_bytes(&bytes))),
        date.prop_map(Value::Date),
        moment.prop_map(|(date, hour, micros, offset)| {
            Value::DateTime(DateTime { civil: date.at(hour, 7, 9, micros * 1000), offset })
        }),
    ]
}

fn value() -> impl Strategy<Value = Value> {
    scalar().prop_recursive(4, 32, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((scalar(), inner), 0..5).prop_map(|entries| Value::Map(Map::from_iter(entries))),
        ]
    })
}

fn encoded(value: Value) -> io::Result<Vec<u8>> {
    encode(&Answer::of_values(Map::new().with("value", value)))
}

fn round_trip(value: Value) -> io::Result<Value> {
    match decode(&encoded(value)?)? {
        Answer::Native(result) => Ok(result.values.get("value").cloned().unwrap_or_default()),
        _ => Err(io::Error::other("another answer")),
    }
}

/// Gives a byte at a time, and has nothing in between.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(ErrorKind::WouldBlock.into()) } else { (&mut self.0).take(1).read(buffer) }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn values_keep_their_types(value in value()) {
        prop_assert_eq!(format!("{:?}", round_trip(value.clone())?), format!("{value:?}"));
    }

    #[test]
    fn damaged_messages_do_not_panic(value in value(), place: prop::sample::Index, byte: u8) {
        let mut payload = encoded(value)?;
        prop_assert!(decode::<Answer>(&payload[..place.index(payload.len())]).is_err());
        *place.get_mut(&mut payload) = byte;
        let _ = (decode::<Answer>(&payload), decode::<Reply>(&payload));
    }

    #[test]
    fn frames_survive_any_pause(id: u32, payload: Vec<u8>) {
        let frame = Frame::new(Kind::Reply, Lane(3), id, payload);
        let wire = [&frame.header()[..], &frame.payload].concat().repeat(2);
        let mut reader = FrameReader::new(Trickle(&wire, false));
        let frames: Vec<_> = std::iter::repeat_with(|| reader.read().map_err(|error| error.kind()))
            .filter(|read| *read != Err(ErrorKind::WouldBlock))
            .take(3)
            .collect();
        prop_assert_eq!(frames, [Ok(frame.clone()), Ok(frame), Err(ErrorKind::UnexpectedEof)]);
    }

    #[test]
    fn packets_survive_any_noise_between_them(piece: Vec<u8>, times in 0..200usize, noise: Vec<u8>, cut in 1..5000usize) {
        let sent = piece.repeat(times);
        let mut wire = noise.clone();
        pack([&piece[..], &sent[..]], |packet| {
            assert!(packet.len() <= 4096);
            wire.extend([packet, &noise].concat());
            Ok(())
        })?;
        let (mut unpacker, mut arrived) = (Unpacker::default(), VecDeque::new());
        for bytes in wire.chunks(cut) {
            unpacker.unpack(bytes, &mut arrived)?;
        }
        prop_assert_eq!(Vec::from(arrived), [piece, sent].concat());
    }
}

#[test]
fn trust_does_not_travel() {
    let arrived = round_trip(Value::Str(Text::from("{{ 1 + 1 }}").trusted())).unwrap();
    assert!(!arrived.as_text().unwrap().is_trusted());
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |depth| (0..depth).fold(Value::None, |inner, _| vec![inner].into());
    assert!(round_trip(nested(200)).is_ok());
    assert!(round_trip(nested(202)).unwrap_err().to_string().contains("CHURTEN_MAX_NESTING"));
}

#[test]
fn an_oversized_frame_is_refused_from_its_header() {
    let mut header = Frame::empty(Kind::Reply, Lane::LOGIN, 1).header();
    header[9..].fill(0xFF);
    assert!(FrameReader::new(&header[..]).read().unwrap_err().to_string().contains("CHURTEN_MAX_MESSAGE"));
}
