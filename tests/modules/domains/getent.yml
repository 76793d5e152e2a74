bases: [[database], [database, key], [database, key]]
values: {database: [passwd, group, hosts, shadow], key: [root, deploy, "0", localhost, missing], service: [files], split: [":", " "]}
