use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use unsafe_libyaml_norway as unsafe_yaml;

use super::{Style, owned_c_string};

pub struct Event {
    pub kind: EventKind,
    /// Byte offsets into the input, with any anchor and tag included.
    pub range: Range<usize>,
}

pub enum EventKind {
    StreamStart,
    StreamEnd,
    DocumentStart,
    DocumentEnd,
    Alias(String),
    Scalar(Properties, String, Style),
    SequenceStart(Properties),
    MappingStart(Properties),
    /// The end of a sequence or a mapping.
    End,
}

#[derive(Default)]
pub struct Properties {
    pub anchor: Option<String>,
    pub tag: Option<String>,
}

/// A syntax error, in libyaml's words.
pub struct Problem {
    pub context: Option<(String, usize)>,
    pub message: String,
    pub offset: usize,
}

pub struct Parser<'input> {
    /// Boxed, as libyaml keeps pointers into it.
    state: *mut unsafe_yaml::yaml_parser_t,
    /// The length of a leading byte order mark, which libyaml leaves out of its offsets.
    skipped: usize,
    input: PhantomData<&'input str>,
}

impl<'input> Parser<'input> {
    pub fn new(input: &'input str) -> Self {
        let text = input.strip_prefix('\u{feff}').unwrap_or(input);
        let state = Box::into_raw(Box::<unsafe_yaml::yaml_parser_t>::new_uninit()).cast::<unsafe_yaml::yaml_parser_t>();
        // SAFETY: `state` is a live allocation that libyaml fills in, which cannot fail short of an abort.
        // The lifetime keeps `text` alive for as long as the parser.
        unsafe {
            let _ = unsafe_yaml::yaml_parser_initialize(state);
            unsafe_yaml::yaml_parser_set_encoding(state, unsafe_yaml::YAML_UTF8_ENCODING);
            unsafe_yaml::yaml_parser_set_input_string(state, text.as_ptr(), text.len() as u64);
        }
        Self { state, skipped: input.len() - text.len(), input: PhantomData }
    }

    pub fn next(&mut self) -> Result<Event, Problem> {
        let mut raw = MaybeUninit::<unsafe_yaml::yaml_event_t>::uninit();
        // SAFETY: the parser is initialised. A call that succeeds fills in the event, which is freed once.
        unsafe {
            if !unsafe_yaml::yaml_parser_parse(self.state, raw.as_mut_ptr()).ok {
                return Err(self.problem());
            }
            let filled = raw.assume_init_ref();
            let range = self.offset(filled.start_mark.index)..self.offset(filled.end_mark.index);
            let kind = copy_event(filled);
            unsafe_yaml::yaml_event_delete(raw.as_mut_ptr());
            Ok(Event { kind, range })
        }
    }

    fn offset(&self, index: u64) -> usize {
        index as usize + self.skipped
    }

    fn problem(&self) -> Problem {
        // SAFETY: the parser is initialised, and its messages are null or static C strings.
        let (state, message, context) = unsafe {
            let state = &*self.state;
            (state, owned_c_string(state.problem.cast()), owned_c_string(state.context.cast()))
        };
        let index =
            if state.error == unsafe_yaml::YAML_READER_ERROR { state.problem_offset } else { state.problem_mark.index };
        Problem {
            context: context.map(|context| (context, self.offset(state.context_mark.index))),
            message: message.unwrap_or_else(|| "invalid YAML".into()),
            offset: self.offset(index),
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: `state` came from a box in `new`, is initialised, and is not used again.
        unsafe {
            unsafe_yaml::yaml_parser_delete(self.state);
            drop(Box::from_raw(self.state.cast::<MaybeUninit<unsafe_yaml::yaml_parser_t>>()));
        }
    }
}

/// # Safety
/// `event` was filled in by the parser and has not been deleted.
unsafe fn copy_event(event: &unsafe_yaml::yaml_event_t) -> EventKind {
    // SAFETY: each arm reads the member of the union that the event's type selects. Its pointers are null or
    // C strings, but for a scalar's value, which is `length` bytes long.
    unsafe {
        let text = |pointer: *mut u8| owned_c_string(pointer.cast_const().cast());
        let properties = |anchor, tag| Properties { anchor: text(anchor), tag: text(tag) };
        match event.type_ {
            unsafe_yaml::YAML_STREAM_START_EVENT => EventKind::StreamStart,
            unsafe_yaml::YAML_DOCUMENT_START_EVENT => EventKind::DocumentStart,
            unsafe_yaml::YAML_DOCUMENT_END_EVENT => EventKind::DocumentEnd,
            unsafe_yaml::YAML_ALIAS_EVENT => EventKind::Alias(text(event.data.alias.anchor).unwrap_or_default()),
            unsafe_yaml::YAML_SCALAR_EVENT => {
                let scalar = event.data.scalar;
                let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                let value = String::from_utf8_lossy(bytes).into_owned();
                EventKind::Scalar(properties(scalar.anchor, scalar.tag), value, style(scalar.style))
            }
            unsafe_yaml::YAML_SEQUENCE_START_EVENT => {
                let start = event.data.sequence_start;
                EventKind::SequenceStart(properties(start.anchor, start.tag))
            }
            unsafe_yaml::YAML_MAPPING_START_EVENT => {
                let start = event.data.mapping_start;
                EventKind::MappingStart(properties(start.anchor, start.tag))
            }
            unsafe_yaml::YAML_SEQUENCE_END_EVENT | unsafe_yaml::YAML_MAPPING_END_EVENT => EventKind::End,
            _ => EventKind::StreamEnd,
        }
    }
}

fn style(style: unsafe_yaml::yaml_scalar_style_t) -> Style {
    match style {
        unsafe_yaml::YAML_SINGLE_QUOTED_SCALAR_STYLE => Style::SingleQuoted,
        unsafe_yaml::YAML_DOUBLE_QUOTED_SCALAR_STYLE => Style::DoubleQuoted,
        unsafe_yaml::YAML_LITERAL_SCALAR_STYLE => Style::Literal,
        unsafe_yaml::YAML_FOLDED_SCALAR_STYLE => Style::Folded,
        _ => Style::Plain,
    }
}
