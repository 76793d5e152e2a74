use churten_lookups::TemplateFile;
use churten_params::{Params, Spec, returns};
use churten_pystd::codec::Codec;
use churten_pystd::path::basename;
use churten_template::syntax::Newline;
use churten_template::{Effect, Syntax};
use churten_value::{Map, Text, bytes};

use super::copy::refuse_internal_arguments;
use super::payload::Payload;
use super::{split, text};
use crate::{Action, Failure, Progress, Task};

pub const ACTION: Action =
    Action { spec: Some(spec), ..Action::stepwise("template", start).with_agent() }.returning(returns! {
        dest: str, src: str, path: str, checksum: str, md5sum: str, backup_file: str,
        state: str, owner: str, group: str, uid: int, gid: int, mode: str, size: int, secontext: str,
    });

/// Render a Jinja template, and put the result on the host as `copy` would.
#[derive(Params)]
struct Template {
    /// The template, which is looked for in the `templates` directories first.
    src: Text,
    /// What each line ends with: `\n`, `\r` or `\r\n`.
    #[param(default = "\n")]
    newline_sequence: String,
    /// The encoding of the result.
    #[param(default = "utf-8")]
    output_encoding: String,
    /// Drop the first newline after a block tag.
    #[param(default = true)]
    trim_blocks: bool,
    /// Drop the spaces before a block tag that starts a line.
    lstrip_blocks: bool,
    /// What opens a block tag.
    #[param(default = "{%")]
    block_start_string: String,
    /// What closes a block tag.
    #[param(default = "%}")]
    block_end_string: String,
    /// What opens an expression.
    #[param(default = "{{")]
    variable_start_string: String,
    /// What closes an expression.
    #[param(default = "}}")]
    variable_end_string: String,
    /// What opens a comment.
    #[param(default = "{#")]
    comment_start_string: String,
    /// What closes a comment.
    #[param(default = "#}")]
    comment_end_string: String,
}

/// Its own parameters, and those of `copy` but for the source.
fn spec() -> Spec {
    let mut spec = Template::documented();
    let of_copy = churten_modules::declaration("copy").into_iter().flat_map(|copy| copy.spec.params);
    spec.params.extend(of_copy.filter(|param| !matches!(&*param.name, "src" | "content")));
    spec
}

fn start(task: &dyn Task) -> Result<Progress, Failure> {
    let args = &task.call().args;
    refuse_internal_arguments(args)?;
    if text(args, "state").is_some() {
        return Err(Failure::misused("`template` has no `state`: use `file` to remove or link a file"));
    }
    let (Some(_), Some(dest)) = (text(args, "src"), text(args, "dest")) else {
        return Err(Failure::misused("src and dest are required"));
    };
    if text(args, "content").is_some() {
        return Err(Failure::new("src and content are mutually exclusive"));
    }
    let (template, for_copy): (Template, Map) = split(args)?;
    let encoding = Some(template.output_encoding.as_str()).filter(|name| !name.is_empty());
    let codec = encoding.map_or(Ok(Codec::UTF8), Codec::named).map_err(|error| Failure::new(error.to_string()))?;

    task.templar().effects().record(Effect::ReadsFile);
    let search_path = &task.call().definition.search_path;
    let file = TemplateFile::find(&template.src, search_path)
        .map_err(|error| Failure::Refused(error.at(template.src.span())))?;
    let rendered = file.render(task.templar(), task.config(), search_path, &dest, &template.syntax()?)?;
    let encoded = codec.encode(&rendered).map_err(|error| Failure::new(format!("Cannot write {dest}: {error}")))?;
    let payload = Payload::new(encoded, Some(file.path().to_owned()));
    payload.deliver_alone(task, Some(basename(&bytes::from_path(file.path()))), &for_copy).map(Progress::Request)
}

impl Template {
    fn syntax(self) -> Result<Syntax, Failure> {
        let newline = match self.newline_sequence.as_str() {
            "\n" | r"\n" => Newline::Lf,
            "\r" | r"\r" => Newline::Cr,
            "\r\n" | r"\r\n" => Newline::CrLf,
            _ => return Err(Failure::misused(r"`newline_sequence` takes \n, \r or \r\n")),
        };
        Ok(Syntax {
            block_start: self.block_start_string.into(),
            block_end: self.block_end_string.into(),
            variable_start: self.variable_start_string.into(),
            variable_end: self.variable_end_string.into(),
            comment_start: self.comment_start_string.into(),
            comment_end: self.comment_end_string.into(),
            trim_blocks: self.trim_blocks,
            lstrip_blocks: self.lstrip_blocks,
            newline,
            ..Syntax::FILE
        })
    }
}
