import pytest

from mcpenv.model.host import Host


@pytest.mark.parametrize(
    ("cwd", "absolute", "relative"),
    [
        ("/project", ["/data"], ["data", "\\data", "C:\\data", ""]),
        ("C:\\project", ["/data", "\\data", "D:/data", "\\\\server\\share\\data"], ["data", "D:data", ""]),
    ],
)
def test_a_path_is_absolute_or_not_whatever_the_release_of_python(cwd, absolute, relative):
    host = Host(environ={}, cwd=cwd, files={})
    assert list(filter(host.is_absolute, absolute + relative)) == absolute


@pytest.mark.parametrize(
    ("folder", "inside", "outside"),
    [
        ("/project", ["/project", "/project/", "/project/a/b", "/other/../project/a"], ["/projects", "/project/../a"]),
        ("/", ["/", "/a"], ["a"]),
        ("C:\\Project", ["c:/project/a", "C:\\Project"], ["C:\\Projects", "D:\\Project", "C:\\Project\\.."]),
        ("C:\\", ["C:\\a"], ["D:\\a"]),
    ],
)
def test_a_path_lies_in_a_folder_by_where_it_leads(folder, inside, outside):
    host = Host(environ={}, cwd=folder, files={})
    assert [path for path in inside + outside if host.contains(folder, path)] == inside
